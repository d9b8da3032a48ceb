package io.sluice.events;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.sluice.api.InvalidInputException;
import io.sluice.api.Limits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Encodes one mutation, field by field in the order of its schema. */
final class MutationWriter {
    private static final int TYPICAL_BYTES = 512;
    private static final EncoderFactory ENCODERS = new EncoderFactory().configureBufferSize(TYPICAL_BYTES);
    private static final Schema STATES = MutationSchemas.actorMutation()
            .getField("lifecycle")
            .schema()
            .getTypes()
            .get(1)
            .getField("state")
            .schema();

    private interface Part<T> {
        void write(T value) throws IOException;
    }

    private final Encoder out;

    private MutationWriter(Encoder out) {
        this.out = out;
    }

    /** Returns the Avro body, and throws {@link InvalidInputException} if it would make too large a value. */
    static byte[] encode(Mutation mutation) {
        return body(writer -> writer.mutation(mutation));
    }

    static byte[] encode(SharedMutation mutation) {
        return body(writer -> writer.shared(mutation));
    }

    private static byte[] body(Part<MutationWriter> whole) {
        ByteArrayOutputStream body = new ByteArrayOutputStream(0);
        try {
            Encoder encoder = ENCODERS.binaryEncoder(body, null);
            whole.write(new MutationWriter(encoder));
            encoder.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        int valueBytes = WireFormat.HEADER_BYTES + body.size();
        if (valueBytes > Limits.MAX_RECORD_BYTES) {
            throw new InvalidInputException("", WireFormat.tooLarge(valueBytes));
        }
        return body.toByteArray();
    }

    private void mutation(Mutation mutation) throws IOException {
        out.writeString(mutation.actor().name().atespace());
        out.writeString(mutation.actor().name().name());
        out.writeString(mutation.actor().uid().value());
        time(mutation.createdAt());
        optional(mutation.lifecycle(), this::lifecycle);
        array(mutation.documents(), this::document);
        provenance(mutation.provenance());
    }

    private void shared(SharedMutation mutation) throws IOException {
        out.writeString(mutation.atespace());
        array(mutation.documents(), this::document);
        provenance(mutation.provenance());
    }

    private void provenance(Provenance provenance) throws IOException {
        out.writeString(provenance.source());
        out.writeString(provenance.author());
        time(provenance.time());
    }

    private void lifecycle(Lifecycle lifecycle) throws IOException {
        out.writeLong(lifecycle.version());
        out.writeEnum(STATES.getEnumOrdinal(lifecycle.state().name()));
        optional(lifecycle.worker(), this::worker);
    }

    private void worker(Worker worker) throws IOException {
        out.writeString(worker.address());
        out.writeString(worker.spiffeId());
    }

    private void document(DocumentChange document) throws IOException {
        out.writeString(document.name());
        out.writeString(document.uid().value());
        time(document.createdAt());
        out.writeLong(document.version());
        out.writeBoolean(document.deleted());
        array(document.rules(), this::message);
    }

    /** A rule's Avro records mirror its protobuf messages, so their descriptors drive the encoding. */
    private void message(Message message) throws IOException {
        if (message.getUnknownFields().getSerializedSize() > 0) {
            // The field may narrow the rule, so leaving it out could grant more than its author meant.
            throw new InvalidInputException("rules", "a rule has a field that this version of Sluice does not know");
        }
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (field.isRepeated()) {
                array((List<?>) message.getField(field), this::value);
            } else if (field.hasPresence()) {
                optional(message.hasField(field) ? message.getField(field) : null, this::value);
            } else {
                value(message.getField(field));
            }
        }
    }

    private void value(Object value) throws IOException {
        switch (value) {
            case Message message -> message(message);
            case String text -> out.writeString(text);
            // Avro encodes an int and a long alike.
            default -> out.writeLong(((Number) value).longValue());
        }
    }

    private void time(Instant time) throws IOException {
        out.writeLong(Math.multiplyExact(time.getEpochSecond(), 1_000_000) + time.getNano() / 1000);
    }

    private <T> void optional(@Nullable T value, Part<T> part) throws IOException {
        out.writeIndex(value == null ? 0 : 1);
        if (value != null) {
            part.write(value);
        }
    }

    private <T> void array(List<T> items, Part<? super T> part) throws IOException {
        out.writeArrayStart();
        out.setItemCount(items.size());
        for (T item : items) {
            out.startItem();
            part.write(item);
        }
        out.writeArrayEnd();
    }
}
