package io.sluice.pep.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.util.List;

/** The headers or trailers of an HTTP/2 message, each field written as {@code name: value}. */
public record HeaderBlock(List<String> fields, boolean endsStream) {
    private static final String STATUS = ":status: ";
    private static final int LITERAL_WITHOUT_INDEXING = 0;
    private static final int SEVEN_BITS = 0x7f;

    public int status() {
        return fields.stream()
                .filter(field -> field.startsWith(STATUS))
                .mapToInt(field -> Integer.parseInt(field.substring(STATUS.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no status in " + fields));
    }

    /** Plain HPACK literals, because an encoder would reorder or refuse the malformed blocks that tests send. */
    byte[] encode() {
        ByteArrayOutputStream block = new ByteArrayOutputStream();
        for (String field : fields) {
            int separator = field.indexOf(": ");
            block.write(LITERAL_WITHOUT_INDEXING);
            writeString(block, field.substring(0, separator));
            writeString(block, field.substring(separator + 2));
        }
        return block.toByteArray();
    }

    private static void writeString(ByteArrayOutputStream block, String text) {
        block.write(Math.min(text.length(), SEVEN_BITS));
        if (text.length() >= SEVEN_BITS) {
            int rest = text.length() - SEVEN_BITS;
            for (; rest > SEVEN_BITS; rest >>>= 7) {
                block.write(rest | ~SEVEN_BITS);
            }
            block.write(rest);
        }
        block.writeBytes(text.getBytes(ISO_8859_1));
    }
}
