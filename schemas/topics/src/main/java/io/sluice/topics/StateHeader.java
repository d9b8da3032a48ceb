package io.sluice.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.api.InvalidInputException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/** The header by which a control record turns something on or off. It holds one of two words. */
record StateHeader(String on, String off) {
    private static final String NAME = "sluice-state";

    boolean read(Headers headers) {
        String word = text(headers, NAME);
        if (!word.equals(on) && !word.equals(off)) {
            throw new InvalidInputException(NAME, "the header must be " + on + " or " + off);
        }
        return word.equals(on);
    }

    void write(Headers headers, boolean state) {
        headers.add(NAME, (state ? on : off).getBytes(UTF_8));
    }

    /** A header's text, which is empty if it is missing. */
    static String text(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        return header == null || header.value() == null ? "" : new String(header.value(), UTF_8);
    }
}
