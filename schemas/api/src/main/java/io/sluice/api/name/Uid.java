package io.sluice.api.name;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.base.CharMatcher;
import io.sluice.api.InvalidInputException;
import java.util.UUID;

/** Tells an Actor or a document from its namesakes. Opaque, though usually a UUID. */
public record Uid(String value) implements Comparable<Uid> {
    private static final int MAX_LENGTH = 128;
    private static final CharMatcher ALLOWED = CharMatcher.inRange('a', 'z')
            .or(CharMatcher.inRange('A', 'Z'))
            .or(CharMatcher.inRange('0', '9'))
            .or(CharMatcher.anyOf("-_.:"))
            .precomputed();

    public Uid {
        if (value.isEmpty() || value.length() > MAX_LENGTH || !ALLOWED.matchesAllOf(value)) {
            throw new InvalidInputException("uid", quote(value) + " must be 1 to 128 letters, digits or any of -_.:");
        }
    }

    public static Uid random() {
        return new Uid(UUID.randomUUID().toString());
    }

    @Override
    public int compareTo(Uid other) {
        return value.compareTo(other.value);
    }

    @Override
    public String toString() {
        return value;
    }
}
