package io.sluice.cli.rebuild;

import io.sluice.cli.CommandException;
import io.sluice.cli.flags.ClientFlags;
import io.sluice.cli.role.Lifetime;
import io.sluice.resolver.rebuild.Rebuild;
import io.sluice.resolver.rebuild.RebuildRefusedException;
import io.sluice.topics.KafkaSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code sluice rebuild}. */
@Command(
        name = "rebuild",
        description = "Remakes the resolver's state and the effective topic from the log, while gateways carry on.",
        footer = {"%nExample:", "  sluice rebuild --bootstrap kafka:9092 --registry http://registry:8081"})
public final class RebuildCommand implements Callable<Integer> {
    private static final long CLEAN_UP_SECONDS = 30;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(
            names = "--work-dir",
            paramLabel = "DIR",
            defaultValue = "${env:SLUICE_WORK_DIR:-${sys:java.io.tmpdir}}",
            description = "Where to keep every partition's state during the replay (default: the temporary folder).")
    private Path workDir = Path.of("");

    @Mixin
    private ClientFlags client = new ClientFlags();

    @Override
    public Integer call() throws IOException {
        KafkaSettings kafka = client.kafka();
        if (!Files.isDirectory(workDir) || !Files.isWritable(workDir)) {
            throw CommandException.badInput("--work-dir: " + workDir + " is not a folder that can be written to");
        }
        Narration narration = new Narration(spec.commandLine().getOut(), kafka.topics());
        try (Lifetime lifetime = new Lifetime()) {
            Path store = lifetime.temporaryFolder(workDir, "sluice-rebuild");
            CountDownLatch ended = new CountDownLatch(1);
            lifetime.own(interruptUnless(ended));
            try {
                narration.finished(Rebuild.run(kafka, store, narration));
            } catch (RebuildRefusedException e) {
                throw CommandException.no(String.valueOf(e.getMessage()));
            } catch (InterruptedException e) {
                throw CommandException.unreachable("interrupted; " + narration.standing());
            } finally {
                ended.countDown();
            }
        }
        return 0;
    }

    /** Lets a rebuild that is told to stop delete its unpublished topics before the process ends. */
    private static AutoCloseable interruptUnless(CountDownLatch ended) {
        Thread rebuilding = Thread.currentThread();
        return () -> {
            if (ended.getCount() > 0) {
                rebuilding.interrupt();
                var _ = ended.await(CLEAN_UP_SECONDS, TimeUnit.SECONDS);
            }
        };
    }
}
