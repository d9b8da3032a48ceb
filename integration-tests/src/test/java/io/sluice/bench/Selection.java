package io.sluice.bench;

import com.google.common.base.Splitter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads {@code ONLY}. */
final class Selection {
    private Selection() {}

    /**
     * Each comma-separated entry picks the row with that id or, if there is none, the rows that start with it. A prefix
     * ends at a hyphen, so that {@code egress-http} leaves out {@code egress-https}.
     */
    static Set<String> pick(String only, List<String> rows) {
        Set<String> chosen = new HashSet<>();
        for (String entry : Splitter.on(',').split(only)) {
            String prefix = entry.endsWith("-") ? entry : entry + "-";
            List<String> picked = rows.contains(entry)
                    ? List.of(entry)
                    : rows.stream().filter(row -> row.startsWith(prefix)).toList();
            if (picked.isEmpty()) {
                throw new IllegalArgumentException("ONLY names no row with \"" + entry + "\"; the rows are " + rows);
            }
            chosen.addAll(picked);
        }
        return chosen;
    }
}
