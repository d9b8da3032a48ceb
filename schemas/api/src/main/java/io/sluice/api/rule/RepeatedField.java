package io.sluice.api.rule;

import io.sluice.api.InvalidInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** A list inside a rule. Each has from one to {@code max} entries, all different. */
record RepeatedField(String name, int max) {
    /** Checks the list, and each entry with {@code check}. Entries with equal {@code identity} are repeats. */
    <T> void validate(List<T> entries, Function<T, ?> identity, Consumer<T> check) {
        if (entries.isEmpty() || entries.size() > max) {
            throw new InvalidInputException(name, "must have 1 to " + max + " entries, and has " + entries.size());
        }
        Map<Object, Integer> seen = new HashMap<>();
        for (int i = 0; i < entries.size(); i++) {
            try {
                check.accept(entries.get(i));
            } catch (InvalidInputException e) {
                throw e.within(entry(i));
            }
            Integer first = seen.putIfAbsent(identity.apply(entries.get(i)), i);
            if (first != null) {
                throw new InvalidInputException(entry(i), "repeats " + entry(first));
            }
        }
    }

    String entry(int index) {
        return name + "[" + index + "]";
    }
}
