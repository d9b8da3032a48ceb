package io.sluice.cli.role;

import io.sluice.bridge.Bridge;
import io.sluice.bridge.BridgeConfig;
import io.sluice.cli.CommandException;
import io.sluice.cli.Logging;
import io.sluice.cli.flags.ClientFlags;
import io.sluice.cli.flags.DatabaseFlags;
import io.sluice.cli.flags.LogFlag;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code sluice bridge}. */
@Command(
        name = "bridge",
        description = "Publishes the Actors and policies that Substrate commits to its PostgreSQL database.",
        footer = {
            "%nExample:",
            "  sluice bridge --database postgres://sluice@db/ate --database-password-file password \\",
            "    --bootstrap kafka:9092 --registry http://registry:8081 --resolver resolver:7701 \\",
            "    --tls-cert bridge.pem --tls-ca ca.pem"
        })
public final class BridgeCommand implements Callable<Integer> {
    private static final int ADMIN_PORT = 7715;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private LogFlag log = new LogFlag();

    @Mixin
    private DatabaseFlags database = new DatabaseFlags();

    @Option(
            names = "--schema",
            paramLabel = "NAME",
            defaultValue = "${env:SLUICE_SCHEMA:-" + BridgeConfig.DEFAULT_SCHEMA + "}",
            description = "The schema that holds Substrate's tables (default: " + BridgeConfig.DEFAULT_SCHEMA + ").")
    private String schema = "";

    @Option(
            names = "--source",
            paramLabel = "NAME",
            defaultValue = "${env:SLUICE_SOURCE:-" + BridgeConfig.DEFAULT_SOURCE + "}",
            description =
                    "This database's name as a source of mutations (default: " + BridgeConfig.DEFAULT_SOURCE + ").")
    private String source = "";

    @Option(
            names = "--slot",
            paramLabel = "NAME",
            defaultValue = "${env:SLUICE_SLOT}",
            description = "The replication slot and the publication (default: the prefix, _ and the source).")
    private @Nullable String slot;

    // These three have no variables: one that was left set would act again at every restart.
    @Option(names = "--verify", description = "Print how what is served differs from the database; exit 1 if it does.")
    private boolean verify;

    @Option(names = "--resnapshot", description = "Repair any differences from a new snapshot, and carry on.")
    private boolean resnapshot;

    @Option(names = "--retire", description = "Drop the slot, and stop counting this source toward staleness.")
    private boolean retire;

    @Mixin
    private AdminFlag admin = new AdminFlag();

    @Mixin
    private ClientFlags deployment = new ClientFlags();

    @Override
    public Integer call() throws IOException {
        if (Stream.of(verify, resnapshot, retire).filter(given -> given).count() > 1) {
            throw CommandException.badInput("give only one of --verify, --resnapshot and --retire");
        }
        BridgeConfig config = config();
        PrintWriter out = spec.commandLine().getOut();
        if (verify) {
            verify(config, out);
        } else if (retire) {
            Bridge.retire(config);
            out.println("Retired the source " + source + " and its slot " + config.slot() + ".");
        } else {
            run(config);
        }
        return 0;
    }

    private BridgeConfig config() {

        return new BridgeConfig(
                database.database(System.getenv()),
                schema,
                source,
                slot,
                deployment.kafka(),
                deployment.resolvers(),
                deployment.roleTransport(),
                resnapshot);
    }

    private static void verify(BridgeConfig config, PrintWriter out) {
        long differences = Bridge.verify(config, out::println);
        if (differences > 0) {
            throw CommandException.no("found " + differences + (differences == 1 ? " difference" : " differences")
                    + "; `sluice bridge --resnapshot` repairs what a running bridge has missed");
        }
        out.println("What is served agrees with the database.");
    }

    private void run(BridgeConfig config) throws IOException {
        Logging.forRole(log.format());
        try (Lifetime lifetime = new Lifetime()) {
            AdminServer adminServer = lifetime.own(admin.open(ADMIN_PORT));
            Bridge bridge = lifetime.own(Bridge.start(config, adminServer.meters()));
            lifetime.dependOn(bridge.terminated());
            adminServer.readyWhen(bridge::isReady);
            LoggerFactory.getLogger(BridgeCommand.class).info("The admin port is on {}", adminServer.address());
            lifetime.ended().join();
        }
    }
}
