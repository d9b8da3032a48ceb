package io.sluice.pep.ingress;

import io.sluice.pep.testing.HeaderBlock;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The head of a request or a response in either HTTP version, with field names in lower case. */
record Head(String firstLine, List<String> fields) {
    static Head read(Wire wire) throws IOException {
        List<String> lines = wire.readHead().strip().lines().toList();
        return new Head(
                lines.getFirst(),
                lines.stream().skip(1).map(Head::lowerCaseName).toList());
    }

    static Head of(HeaderBlock block) {
        return new Head("", block.fields());
    }

    int status() {
        return firstLine.isEmpty() ? new HeaderBlock(fields, false).status() : new Wire.Message(firstLine, "").status();
    }

    List<String> values(String name) {
        return fields.stream()
                .filter(field -> field.startsWith(name + ": "))
                .map(field -> field.substring(name.length() + 2))
                .toList();
    }

    /** Reads the HTTP/1.1 body that this head announces, and drops any trailers. */
    String readBody(Wire wire) throws IOException {
        if (values("transfer-encoding").isEmpty()) {
            List<String> length = values("content-length");
            return length.isEmpty() ? "" : wire.read(Integer.parseInt(length.getFirst()));
        }
        String body = wire.readChunks();
        for (String trailer = wire.readThrough("\r\n"); !trailer.isBlank(); ) {
            trailer = wire.readThrough("\r\n");
        }
        return body;
    }

    private static String lowerCaseName(String field) {
        int colon = field.indexOf(':');
        return field.substring(0, colon).toLowerCase(Locale.ROOT) + field.substring(colon);
    }
}
