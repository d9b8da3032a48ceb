package io.sluice.cli.flags;

import io.sluice.cli.CommandException;
import io.sluice.cli.dev.DevFolder;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** The {@code dev} stack that a command uses when it is given no address. */
public final class DevFlag {
    @Option(
            names = "--dir",
            paramLabel = "DIR",
            defaultValue = "${env:SLUICE_DIR}",
            description = "The folder of the dev stack to use when no address is given (default: .sluice).")
    private @Nullable Path dir;

    /**
     * The stack's folder, unless the command names addresses instead. What is typed wins over the environment.
     *
     * @param hasAddress whether any of {@code addressFlags} has a value, typed or from its variable
     */
    public Optional<DevFolder> unless(ParseResult typed, List<String> addressFlags, boolean hasAddress) {
        boolean wantsDev = typed.hasMatchedOption("--dir");
        boolean wantsOther = addressFlags.stream().anyMatch(typed::hasMatchedOption);
        if (!wantsDev && !wantsOther) {
            wantsDev = dir != null;
            wantsOther = hasAddress;
        }
        if (wantsDev && wantsOther) {
            throw CommandException.badInput("both a dev stack (--dir or SLUICE_DIR) and addresses ("
                    + String.join(", ", addressFlags) + " or their variables) are given; give one or the other");
        }
        return wantsOther ? Optional.empty() : Optional.of(new DevFolder(dir == null ? Path.of(".sluice") : dir));
    }
}
