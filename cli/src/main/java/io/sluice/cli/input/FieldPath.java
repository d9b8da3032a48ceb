package io.sluice.cli.input;

import static io.sluice.api.InvalidInputException.quote;

import io.sluice.api.InvalidInputException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a value is in its document, such as {@code rules[2].http.ports}. Only a fault needs it as text.
 *
 * @param key this value's key in a mapping, or null for the item of a list at {@code index}
 */
record FieldPath(@Nullable FieldPath parent, @Nullable String key, int index) {
    static final FieldPath ROOT = new FieldPath(null, null, 0);

    private static final Pattern PLAIN_KEY = Pattern.compile("[\\w-]{1,63}");

    FieldPath field(String name) {
        return new FieldPath(this, name, 0);
    }

    FieldPath item(int position) {
        return new FieldPath(this, null, position);
    }

    /** A fault of the value at this path, which is at {@code place} in its file. */
    InvalidInputException fault(String place, String reason) {
        return new InvalidInputException(parent == null ? place : place + ": " + this, reason);
    }

    @Override
    public String toString() {
        if (parent == null) {
            return "";
        }
        String before = parent.toString();
        if (key == null) {
            return before + "[" + index + "]";
        }
        return (before.isEmpty() ? "" : before + ".") + (PLAIN_KEY.matcher(key).matches() ? key : quote(key));
    }
}
