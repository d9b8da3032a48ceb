package io.sluice.cli.flags;

import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.pep.egress.audit.AuditLog;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a gateway writes its audit log. */
public final class AuditFlag {
    @Option(
            names = "--audit",
            paramLabel = "FILE",
            defaultValue = "${env:SLUICE_AUDIT}",
            description = "Appends a JSON line for each decision and cut. - is standard output, the default"
                    + " except in dev, which keeps DIR/audit.log.")
    private @Nullable Path file;

    /** Empty if the flag was not given. */
    public Optional<AuditLog> open(MeterRegistry meters) {
        return Optional.ofNullable(file)
                .map(path -> path.toString().equals("-") ? standardOutput(meters) : AuditLog.appendingTo(path, meters));
    }

    public static AuditLog standardOutput(MeterRegistry meters) {
        // Not System.out, which would hide a failed write.
        FileOutputStream out = new FileOutputStream(FileDescriptor.out) {
            @Override
            public void close() {
                // The descriptor belongs to the process.
            }
        };
        return AuditLog.writingTo(out, meters);
    }
}
