package io.sluice.simulation;

import com.google.protobuf.Message;
import io.sluice.resolver.shared.Table;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/** A resolver task's store. */
record MemoryTable(NavigableMap<String, Message> entries) implements Table {
    MemoryTable() {
        this(new TreeMap<>());
    }

    MemoryTable copy() {
        return new MemoryTable(new TreeMap<>(entries));
    }

    @Override
    public <T extends Message> T get(String key, T empty) {
        return as(empty, entries.getOrDefault(key, empty));
    }

    @Override
    public void put(String key, Message value) {
        entries.put(key, value);
    }

    @Override
    public <T extends Message> boolean scan(String prefix, String after, T empty, BiPredicate<String, T> visitor) {
        for (Map.Entry<String, Message> entry :
                entries.tailMap(after.isEmpty() ? prefix : after, false).entrySet()) {
            if (!entry.getKey().startsWith(prefix)) {
                break;
            }
            if (!visitor.test(entry.getKey(), as(empty, entry.getValue()))) {
                return false;
            }
        }
        return true;
    }

    @SuppressWarnings("unchecked") // The cast checks it.
    private static <T extends Message> T as(T type, Message value) {
        return (T) type.getClass().cast(value);
    }
}
