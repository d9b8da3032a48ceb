package io.sluice.topics;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.api.InvalidInputException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * The framing of the effective topic. An Actor's key holds an {@code EffectiveRecord} or a tombstone, and the mark key
 * holds a {@code Mark}. A tombstone has no value, so every record carries its format and position in a header: one
 * byte, then a big-endian 64-bit offset in the same partition of the mutation log.
 */
public final class EffectiveTopic {
    private static final byte FORMAT = 1;
    private static final String POSITION_HEADER = "sluice-position";
    private static final int HEADER_BYTES = 1 + Long.BYTES;
    // No Actor's key can start with a tilde.
    private static final byte[] MARK_KEY = "~mark".getBytes(US_ASCII);

    private EffectiveTopic() {}

    public static byte[] markKey() {
        return MARK_KEY.clone();
    }

    public static boolean isMarkKey(byte[] key) {
        return Arrays.equals(key, MARK_KEY);
    }

    public static Header positionHeader(long position) {
        return new RecordHeader(
                POSITION_HEADER,
                ByteBuffer.allocate(HEADER_BYTES).put(FORMAT).putLong(position).array());
    }

    /** Reads a record's position, and throws {@link InvalidInputException} if it is not in this release's format. */
    public static long position(Headers headers) {
        Header header = headers.lastHeader(POSITION_HEADER);
        byte[] value = header == null ? null : header.value();
        if (value == null || value.length != HEADER_BYTES || value[0] != FORMAT) {
            throw new InvalidInputException(POSITION_HEADER, "the header is missing, or is not in format " + FORMAT);
        }
        return ByteBuffer.wrap(value).getLong(1);
    }
}
