package io.sluice.events;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.base.Enums;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.proto.substrate.EgressRule;
import java.io.EOFException;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one mutation by its writer's schema, matching fields by name and giving absent ones their defaults.
 *
 * <p>Avro's resolving readers drop the fields that they do not know, and inside a rule such a field may be what narrows
 * it. This one marks the rule instead, so that validation refuses its document. It also loads no class by name, so
 * Avro's list of trusted classes does not come into it.
 */
final class MutationReader {
    // Protobuf reserves this number, so no later release of the rule messages can take it.
    private static final UnknownFieldSet NOT_UNDERSTOOD =
            UnknownFieldSet.newBuilder().mergeVarintField(19_000, 1).build();

    private final AvroInput in;

    private MutationReader(byte[] value) {
        in = new AvroInput(value, WireFormat.HEADER_BYTES);
    }

    static Mutation decode(Schema writer, byte[] value) {
        MutationReader reader = new MutationReader(value);
        return reader.whole(writer, reader::mutation);
    }

    static SharedMutation decodeShared(Schema writer, byte[] value) {
        MutationReader reader = new MutationReader(value);
        return reader.whole(writer, reader::shared);
    }

    private <T> T whole(Schema writer, AvroInput.Part<T> part) {
        try {
            T mutation = part.read(in.branch(writer));
            in.requireEnd();
            return mutation;
        } catch (EOFException e) {
            throw new UnreadableMutationException("the value ends before the mutation does", e);
        } catch (IOException | InvalidInputException e) {
            throw new UnreadableMutationException(String.valueOf(e.getMessage()), e);
        }
    }

    private Mutation mutation(Schema record) throws IOException {
        String atespace = null;
        String name = null;
        String uid = null;
        Instant createdAt = null;
        Lifecycle lifecycle = null;
        List<DocumentChange> documents = List.of();
        Provenance provenance = null;
        for (Schema.Field field : in.fields(record)) {
            Schema schema = in.branch(field.schema());
            switch (field.name()) {
                case "atespace" -> atespace = in.string(schema);
                case "name" -> name = in.string(schema);
                case "uid" -> uid = in.string(schema);
                case "created_at" -> createdAt = in.time(schema);
                case "lifecycle" -> lifecycle = isNull(schema) ? null : lifecycle(schema);
                case "documents" -> documents = in.array(schema, this::document);
                case "provenance" -> provenance = provenance(schema);
                default -> in.skip(schema);
            }
        }
        ActorName actor = new ActorName(required("atespace", atespace), required("name", name));
        return new Mutation(
                new ActorIdentity(actor, new Uid(required("uid", uid))),
                required("created_at", createdAt),
                lifecycle,
                documents,
                required("provenance", provenance));
    }

    private SharedMutation shared(Schema record) throws IOException {
        String atespace = null;
        List<DocumentChange> documents = List.of();
        Provenance provenance = null;
        for (Schema.Field field : in.fields(record)) {
            Schema schema = in.branch(field.schema());
            switch (field.name()) {
                case "atespace" -> atespace = in.string(schema);
                case "documents" -> documents = in.array(schema, this::document);
                case "provenance" -> provenance = provenance(schema);
                // It has every field that is needed, and would give one Actor's rules to all its neighbours.
                case "name" -> throw new InvalidInputException("", "one Actor's mutation cannot be shared");
                default -> in.skip(schema);
            }
        }
        return new SharedMutation(required("atespace", atespace), documents, required("provenance", provenance));
    }

    private Lifecycle lifecycle(Schema record) throws IOException {
        Long version = null;
        ActorState state = null;
        Worker worker = null;
        for (Schema.Field field : in.fields(record)) {
            Schema schema = in.branch(field.schema());
            switch (field.name()) {
                case "version" -> version = in.int64(schema);
                case "state" -> state = state(in.symbol(schema));
                case "worker" -> worker = isNull(schema) ? null : worker(schema);
                default -> in.skip(schema);
            }
        }
        return new Lifecycle(required("lifecycle.version", version), required("lifecycle.state", state), worker);
    }

    private static ActorState state(String symbol) {
        ActorState state = Enums.getIfPresent(ActorState.class, symbol).orNull();
        if (state == null) {
            throw new InvalidInputException("lifecycle.state", quote(symbol) + " is unknown to this version of Sluice");
        }
        return state;
    }

    private Worker worker(Schema record) throws IOException {
        String address = null;
        String spiffeId = "";
        for (Schema.Field field : in.fields(record)) {
            Schema schema = in.branch(field.schema());
            switch (field.name()) {
                case "address" -> address = in.string(schema);
                case "spiffe_id" -> spiffeId = in.string(schema);
                default -> in.skip(schema);
            }
        }
        return new Worker(required("lifecycle.worker.address", address), spiffeId);
    }

    private Provenance provenance(Schema record) throws IOException {
        String source = null;
        String author = "";
        Instant time = null;
        for (Schema.Field field : in.fields(record)) {
            Schema schema = in.branch(field.schema());
            switch (field.name()) {
                case "source" -> source = in.string(schema);
                case "author" -> author = in.string(schema);
                case "time" -> time = in.time(schema);
                default -> in.skip(schema);
            }
        }
        return new Provenance(required("provenance.source", source), author, required("provenance.time", time));
    }

    private DocumentChange document(Schema record) throws IOException {
        String name = null;
        String uid = null;
        Instant createdAt = null;
        Long version = null;
        boolean deleted = false;
        List<EgressRule> rules = List.of();
        for (Schema.Field field : in.fields(record)) {
            Schema schema = in.branch(field.schema());
            switch (field.name()) {
                case "name" -> name = in.string(schema);
                case "uid" -> uid = in.string(schema);
                case "created_at" -> createdAt = in.time(schema);
                case "version" -> version = in.int64(schema);
                case "deleted" -> deleted = in.bool(schema);
                case "rules" -> rules = in.array(schema, rule -> (EgressRule) message(rule, EgressRule.newBuilder()));
                default -> in.skip(schema);
            }
        }
        return new DocumentChange(
                required("documents.name", name),
                new Uid(required("documents.uid", uid)),
                required("documents.created_at", createdAt),
                required("documents.version", version),
                deleted,
                rules);
    }

    /** Fills in a rule, or a part of one, from the Avro record that mirrors it. */
    private Message message(Schema record, Message.Builder message) throws IOException {
        for (Schema.Field field : in.fields(record)) {
            Schema schema = in.branch(field.schema());
            FieldDescriptor known = fieldOf(message, field.name());
            if (isNull(schema)) {
                in.skip(schema);
            } else if (known == null) {
                in.skip(schema);
                message.setUnknownFields(NOT_UNDERSTOOD);
            } else if (known.isRepeated()) {
                message.setField(known, in.array(schema, item -> value(item, message, known)));
            } else {
                message.setField(known, value(schema, message, known));
            }
        }
        return message.build();
    }

    /** Protobuf's own lookup builds and hashes a full name, which costs more than decoding the field. */
    private static @Nullable FieldDescriptor fieldOf(Message.Builder message, String name) {
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (field.getName().equals(name)) {
                return field;
            }
        }
        return null;
    }

    private Object value(Schema schema, Message.Builder parent, FieldDescriptor field) throws IOException {
        return switch (field.getJavaType()) {
            case MESSAGE -> message(schema, parent.newBuilderForField(field));
            case STRING -> in.string(schema);
            case INT -> Integer.valueOf(in.int32(schema));
            case LONG -> Long.valueOf(in.int64(schema));
            default -> throw new IllegalStateException(field.getFullName() + " has no Avro counterpart");
        };
    }

    private static boolean isNull(Schema schema) {
        return schema.getType() == Schema.Type.NULL;
    }

    private static <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw new InvalidInputException(field, "is missing from the writer's schema");
        }
        return value;
    }
}
