package io.sluice.topics;

import java.util.function.Predicate;

/**
 * A topic setting: the value that Sluice creates the topic with, and the values that it can live with.
 *
 * @param fatal whether a value that {@code accepts} refuses is a fatal finding
 * @param need what the value has to be and why, to follow "must be"
 */
record Setting(String name, String value, Predicate<String> accepts, boolean fatal, String need) {
    /** A starting point that an operator may change freely. */
    static Setting tunable(String name, long value) {
        return new Setting(name, String.valueOf(value), actual -> true, false, "");
    }

    static Setting exactly(String name, String value, String reason) {
        return new Setting(name, value, value::equals, true, value + ", " + reason);
    }

    static Setting atLeast(String name, long value, String reason) {
        return new Setting(
                name,
                String.valueOf(value),
                actual -> Long.parseLong(actual) >= value,
                true,
                "at least " + value + ", " + reason);
    }

    /** The same setting, where a wrong value deserves only a warning. */
    Setting advised() {
        return new Setting(name, value, accepts, false, need);
    }
}
