package io.sluice.api.rule;

import io.sluice.api.name.Labels;

/** The grammar of host names and of the patterns that match them. */
final class HostNames {
    static final String ANY = "*";
    static final String WILDCARD_PREFIX = "*.";
    static final int MAX_LENGTH = 253;

    private HostNames() {}

    /** Whether {@code text} is a lowercase DNS name with no trailing dot. */
    static boolean isName(String text) {
        return isNameFrom(text, 0);
    }

    static boolean isPattern(String text) {
        return text.equals(ANY) || isNameFrom(text, text.startsWith(WILDCARD_PREFIX) ? WILDCARD_PREFIX.length() : 0);
    }

    static boolean isDigitsFrom(String text, int start) {
        for (int i = start; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }

    private static boolean isNameFrom(String text, int from) {
        if (text.length() > MAX_LENGTH) {
            return false;
        }
        int start = from;
        for (int dot = text.indexOf('.', start); dot >= 0; dot = text.indexOf('.', start)) {
            if (!Labels.isLabel(text, start, dot)) {
                return false;
            }
            start = dot + 1;
        }
        // Resolvers read a name that ends in a number, such as 127.1, as an address.
        return Labels.isLabel(text, start, text.length()) && !isDigitsFrom(text, start);
    }
}
