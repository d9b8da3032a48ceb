package io.sluice.api.name;

import com.google.common.base.CharMatcher;
import io.sluice.api.InvalidInputException;

/** The free text that says who asked for a change. It has to fit on a line of a terminal or a log. */
public final class Authors {
    private static final int MAX_CHARS = 256;

    private Authors() {}

    /** Throws an error that names {@code field} unless {@code text} can stand as an author. */
    public static void require(String field, String text) {
        if (text.length() > MAX_CHARS || CharMatcher.javaIsoControl().matchesAnyOf(text)) {
            throw new InvalidInputException(
                    field, "must be at most " + MAX_CHARS + " characters, none of them a control");
        }
    }
}
