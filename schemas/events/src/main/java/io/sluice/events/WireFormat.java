package io.sluice.events;

import io.sluice.api.Limits;
import java.nio.ByteBuffer;

/** Confluent's framing of a value: a zero byte, a big-endian 32-bit schema ID, then the Avro body. */
final class WireFormat {
    static final int HEADER_BYTES = 1 + Integer.BYTES;
    private static final byte MAGIC = 0;

    private WireFormat() {}

    static byte[] frame(int schemaId, byte[] body) {
        return ByteBuffer.allocate(HEADER_BYTES + body.length)
                .put(MAGIC)
                .putInt(schemaId)
                .put(body)
                .array();
    }

    static int schemaId(byte[] value) {
        if (value.length < HEADER_BYTES || value[0] != MAGIC) {
            throw new UnreadableMutationException("the value does not start with a zero byte and a schema ID");
        }
        // Registries refuse such an ID in ways of their own, which would pass for an outage and stall the log.
        int id = ByteBuffer.wrap(value).getInt(1);
        if (id <= 0) {
            throw new UnreadableMutationException("schema ID " + id + " is not positive");
        }
        return id;
    }

    static String tooLarge(int valueBytes) {
        return "the mutation takes " + valueBytes + " bytes, and the limit is " + Limits.MAX_RECORD_BYTES;
    }
}
