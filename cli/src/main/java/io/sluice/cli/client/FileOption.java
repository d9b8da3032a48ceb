package io.sluice.cli.client;

import static java.util.Objects.requireNonNull;

import io.sluice.cli.input.Source;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The file that a command reads. */
final class FileOption {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            required = true,
            description = "The file to read, or - for standard input.")
    private @Nullable Path file;

    Source source() {
        return Source.of(requireNonNull(file));
    }
}
