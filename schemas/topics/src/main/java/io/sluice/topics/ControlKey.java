package io.sluice.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/**
 * The key {@code ~<kind>/<subject>} of a log record that is no mutation. No Actor's name starts with a tilde, so a
 * consumer can skip these records without knowing their kinds.
 */
public record ControlKey(String kind, String subject) {
    /** Returns null for any other key. The subject is empty if there is none, and is for the kind's reader to check. */
    public static @Nullable ControlKey read(byte[] key) {
        if (key.length == 0 || key[0] != '~') {
            return null;
        }
        String text = new String(key, UTF_8);
        int slash = text.indexOf('/');
        return slash < 0
                ? new ControlKey(text.substring(1), "")
                : new ControlKey(text.substring(1, slash), text.substring(slash + 1));
    }

    public byte[] bytes() {
        return ("~" + kind + "/" + subject).getBytes(UTF_8);
    }
}
