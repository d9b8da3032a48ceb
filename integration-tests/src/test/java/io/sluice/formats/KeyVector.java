package io.sluice.formats;

import io.sluice.harness.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A row of the table that docs/producers.md gives to producers in other languages. */
public record KeyVector(String key, int hash, Map<Integer, Integer> partitionByCount) {
    private static final Pattern ROW = Pattern.compile("\\| `(\\S+)` \\| (\\d+) \\| (\\d+) \\| (\\d+) \\|");

    public static List<KeyVector> documented() throws IOException {
        return ROW.matcher(Files.readString(Program.HOME.resolve("docs/producers.md")))
                .results()
                .map(row -> new KeyVector(
                        row.group(1),
                        Integer.parseInt(row.group(2)),
                        Map.of(8, Integer.parseInt(row.group(3)), 12, Integer.parseInt(row.group(4)))))
                .toList();
    }
}
