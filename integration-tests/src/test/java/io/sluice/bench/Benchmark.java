package io.sluice.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Rows that share what has to be set up for them. */
public interface Benchmark {
    /** The id of every row that it can report. */
    List<String> rows();

    /** Reports the {@code chosen} rows, and any that come from the same runs. Files and logs go in {@code dir}. */
    void run(Set<String> chosen, Path dir, Report report) throws Exception;
}
