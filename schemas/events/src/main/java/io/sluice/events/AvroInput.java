package io.sluice.events;

import static io.sluice.api.InvalidInputException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.LogicalType;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * One untrusted Avro body, read as its writer's schema describes it. Time and memory stay in proportion to its size,
 * whatever lengths it claims and whatever the schema is. Used by one thread, once.
 *
 * <p>Methods take the writer's schema for the next value, after {@link #branch} has resolved any union.
 */
final class AvroInput {
    private static final int MAX_SKIP_DEPTH = 32;

    interface Part<T> {
        T read(Schema schema) throws IOException;
    }

    private final byte[] bytes;
    private final BinaryDecoder in;
    // Nulls and empty records take no bytes, so reaching the end of the input is not enough to end a loop.
    private int stepsLeft;

    AvroInput(byte[] bytes, int start) {
        this.bytes = bytes;
        this.in = DecoderFactory.get().binaryDecoder(bytes, start, bytes.length - start, null);
        this.stepsLeft = 1024 + 2 * bytes.length;
    }

    /** The schema of the value that comes next: the chosen branch of a union, and otherwise {@code schema} itself. */
    Schema branch(Schema schema) throws IOException {
        return schema.isUnion() ? choose(schema.getTypes()) : schema;
    }

    List<Schema.Field> fields(Schema schema) {
        return expect(Schema.Type.RECORD, schema).getFields();
    }

    String string(Schema schema) throws IOException {
        expect(Schema.Type.STRING, schema);
        int length = skipBytes(in.readLong());
        return new String(bytes, bytes.length - in.remainingBytes() - length, length, UTF_8);
    }

    String symbol(Schema schema) throws IOException {
        return choose(expect(Schema.Type.ENUM, schema).getEnumSymbols());
    }

    boolean bool(Schema schema) throws IOException {
        expect(Schema.Type.BOOLEAN, schema);
        return in.readBoolean();
    }

    int int32(Schema schema) throws IOException {
        expect(Schema.Type.INT, schema);
        return in.readInt();
    }

    long int64(Schema schema) throws IOException {
        if (schema.getType() != Schema.Type.INT) {
            expect(Schema.Type.LONG, schema);
        }
        return in.readLong();
    }

    Instant time(Schema schema) throws IOException {
        // Avro's own resolution would take milliseconds for microseconds, and so put namesakes in the wrong order.
        LogicalType unit = schema.getLogicalType();
        if (unit != null && !unit.getName().equals("timestamp-micros")) {
            throw new UnreadableMutationException("a time is written as " + unit.getName() + ", not timestamp-micros");
        }
        return Instant.EPOCH.plus(int64(schema), ChronoUnit.MICROS);
    }

    <T> List<T> array(Schema schema, Part<T> item) throws IOException {
        Schema itemSchema = expect(Schema.Type.ARRAY, schema).getElementType();
        List<T> items = new ArrayList<>();
        for (long count = blockCount(); count > 0; count = blockCount()) {
            for (long i = 0; i < count; i++) {
                step();
                items.add(item.read(branch(itemSchema)));
            }
        }
        return items;
    }

    void skip(Schema schema) throws IOException {
        skip(schema, 0);
    }

    void requireEnd() throws IOException {
        if (!in.isEnd()) {
            throw new UnreadableMutationException("bytes follow the end of the mutation");
        }
    }

    private void skip(Schema schema, int depth) throws IOException {
        step();
        if (depth > MAX_SKIP_DEPTH) {
            throw new UnreadableMutationException("an unknown field is nested more than " + MAX_SKIP_DEPTH + " deep");
        }
        switch (schema.getType()) {
            case NULL -> in.readNull();
            case BOOLEAN -> skipBytes(1);
            case INT, LONG, ENUM -> in.readLong();
            case FLOAT -> skipBytes(Float.BYTES);
            case DOUBLE -> skipBytes(Double.BYTES);
            case FIXED -> skipBytes(schema.getFixedSize());
            case STRING, BYTES -> skipBytes(in.readLong());
            case UNION -> skip(branch(schema), depth + 1);
            case ARRAY, MAP -> skipBlocks(schema, depth + 1);
            case RECORD -> {
                for (Schema.Field field : schema.getFields()) {
                    skip(field.schema(), depth + 1);
                }
            }
        }
    }

    private void skipBlocks(Schema schema, int depth) throws IOException {
        boolean map = schema.getType() == Schema.Type.MAP;
        for (long count = blockCount(); count > 0; count = blockCount()) {
            for (long i = 0; i < count; i++) {
                if (map) {
                    skipBytes(in.readLong());
                }
                skip(map ? schema.getValueType() : schema.getElementType(), depth);
            }
        }
    }

    private long blockCount() throws IOException {
        long count = in.readLong();
        if (count < 0) {
            // A negative count is followed by the block's size in bytes.
            count = -count;
            in.readLong();
        }
        if (count < 0 || count > bytes.length) {
            throw tooManyItems();
        }
        return count;
    }

    private void step() {
        if (--stepsLeft < 0) {
            throw tooManyItems();
        }
    }

    private static UnreadableMutationException tooManyItems() {
        return new UnreadableMutationException("the value claims more items than its size allows");
    }

    private int skipBytes(long length) throws IOException {
        if (length < 0 || length > in.remainingBytes()) {
            throw new EOFException();
        }
        in.skipFixed((int) length);
        return (int) length;
    }

    private <T> T choose(List<T> choices) throws IOException {
        int index = in.readInt();
        if (index < 0 || index >= choices.size()) {
            throw new UnreadableMutationException("the value picks choice " + index + " of " + choices.size());
        }
        return choices.get(index);
    }

    private static Schema expect(Schema.Type type, Schema schema) {
        if (schema.getType() != type) {
            throw new UnreadableMutationException(
                    "the writer's schema has " + quote(schema.getName()) + " in place of " + type.getName());
        }
        return schema;
    }
}
