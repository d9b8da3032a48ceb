package io.sluice.cli.console;

import com.google.common.net.InetAddresses;
import io.sluice.cli.CommandException;
import io.sluice.cli.Logging;
import io.sluice.cli.client.Directory;
import io.sluice.cli.flags.ClientFlags;
import io.sluice.cli.flags.LogFlag;
import io.sluice.cli.role.AdminServer;
import io.sluice.cli.role.Lifetime;
import io.sluice.cli.status.Survey;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code sluice console}. */
@Command(
        name = "console",
        description =
                "Serves a read-only web console. It has no login, so it listens on loopback unless told otherwise.",
        footer = {
            "%nExample:",
            "  sluice console --resolver resolver:7701 --edge edge-0:7702,edge-1:7702 \\",
            "    --tls-cert me.pem --tls-ca ca.pem"
        })
public final class ConsoleCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            defaultValue = "${env:SLUICE_LISTEN:-127.0.0.1:7700}",
            description = "Where to serve (default: 127.0.0.1:7700). Any address but loopback needs --allow-remote.")
    private InetSocketAddress listen = new InetSocketAddress(0);

    @Option(
            names = "--allow-remote",
            defaultValue = "${env:SLUICE_ALLOW_REMOTE:-false}",
            description =
                    "Listen beyond loopback. Whoever can connect reads every policy and history, over plain HTTP.")
    private boolean allowRemote;

    @Option(
            names = "--allow-host",
            paramLabel = "NAME",
            split = ",",
            defaultValue = "${env:SLUICE_ALLOW_HOST}",
            description = "A name to answer under, besides localhost and the address that was dialled.")
    private @Nullable List<String> allowedHosts;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            defaultValue = "${env:SLUICE_TIMEOUT}",
            description = "How long a page waits for each stage (default: 3s).")
    private @Nullable Duration timeout;

    @Mixin
    private LogFlag log = new LogFlag();

    @Mixin
    private ClientFlags deployment = new ClientFlags();

    @Override
    public Integer call() throws IOException {
        if (!listen.getAddress().isLoopbackAddress() && !allowRemote) {
            throw CommandException.badInput("the console has no login, so anyone who can reach "
                    + listen.getHostString() + " could read every policy; listen on loopback, or give --allow-remote");
        }
        Duration patience = Objects.requireNonNullElse(timeout, Survey.PATIENCE);
        try (Lifetime lifetime = new Lifetime()) {
            Console console = lifetime.own(new Console(
                    lifetime.own(Survey.open(deployment, patience)),
                    lifetime.own(new Directory(deployment.resolvers(), deployment.transport(), patience)),
                    Objects.requireNonNullElse(allowedHosts, List.of())));
            Logging.forRole(log.format());
            limitSlowClients();
            AdminServer server = lifetime.own(new AdminServer(listen));
            server.serveOtherPaths(console);
            server.readyWhen(() -> true);
            String host = listen.getAddress().isAnyLocalAddress()
                    ? "localhost"
                    : InetAddresses.toUriString(listen.getAddress());
            spec.commandLine()
                    .getOut()
                    .println("The console is at http://" + host + ":"
                            + server.address().getPort() + "/");
            lifetime.ended().join();
        }
        return 0;
    }

    /** The JDK's server has no such limits by default, and takes them only as properties of the whole process. */
    private static void limitSlowClients() {
        System.setProperty("jdk.httpserver.maxConnections", "256");
        System.setProperty("sun.net.httpserver.maxReqTime", "10");
        System.setProperty("sun.net.httpserver.maxRspTime", "60");
    }
}
