package io.sluice.api.name;

import static io.sluice.api.InvalidInputException.quote;

import io.sluice.api.InvalidInputException;

/** Lowercase DNS labels, the grammar of atespaces, Actor names, document names and the parts of a host name. */
public final class Labels {
    private static final int MAX_LENGTH = 63;

    private Labels() {}

    /** Returns {@code text} if it is a label, and otherwise throws an error that names {@code field}. */
    public static String require(String field, String text) {
        if (!isLabel(text)) {
            throw new InvalidInputException(
                    field,
                    quote(text)
                            + " must be 1 to 63 lowercase letters, digits or hyphens, with no hyphen at either end");
        }
        return text;
    }

    public static boolean isLabel(String text) {
        return isLabel(text, 0, text.length());
    }

    /** Whether the characters from {@code start} up to {@code end} are a label. */
    public static boolean isLabel(CharSequence text, int start, int end) {
        if (end <= start || end - start > MAX_LENGTH || text.charAt(start) == '-' || text.charAt(end - 1) == '-') {
            return false;
        }
        for (int i = start; i < end; i++) {
            char c = text.charAt(i);
            if (!((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-')) {
                return false;
            }
        }
        return true;
    }
}
