package io.sluice.bench.egress;

import com.google.common.net.HostAndPort;
import io.sluice.api.rule.RuleKind;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Envoy;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Program;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Starts HAProxy and Envoy as tunnel gateways, with the stack's roots and origins, and a thread for each core. */
final class Peers {
    private static final Path CONFIGS = Program.HOME.resolve("integration-tests/interop/tunnel-peers");
    /** Where interop/install.sh puts HAProxy, in a script that gives it a current OpenSSL. */
    private static final Path HAPROXY = Program.HOME.resolve(".interop/bin/haproxy");

    private final Stack stack;
    private final Path dir;
    private final Lifetime lifetime;
    private final HostAndPort authorizerAddress = FreePorts.next();

    /** One Envoy process: a listener that admits any Actor, and one that asks the authorization server. */
    record Envoys(Gateway plain, Gateway asking) {}

    Peers(Stack stack, Path dir, Lifetime lifetime) {
        this.stack = stack;
        this.dir = dir;
        this.lifetime = lifetime;
    }

    Gateway startHaproxy() {
        Path credential = dir.resolve("haproxy.pem");
        stack.authority()
                .issueService(Envoy.ROUTER_ID, List.of("localhost", "127.0.0.1"), Duration.ofDays(1))
                .write(credential);
        HostAndPort address = FreePorts.next();
        ProcessBuilder command = new ProcessBuilder(
                HAPROXY.toString(), "-db", "-f", CONFIGS.resolve("haproxy.cfg").toString());
        command.environment()
                .putAll(Map.of(
                        "LISTEN", address.toString(),
                        "CREDENTIAL", credential.toString(),
                        "ROOTS", new DevFolder(dir).roots().toString(),
                        "ORIGIN", stack.origins().front().toString(),
                        "OPENSSL_CONF", CONFIGS.resolve("openssl.cnf").toString()));
        Program program = start(command, address, "haproxy.log");
        return new Gateway("HAProxy", address, program);
    }

    /** The server that Envoy asks. It allows these Actors to reach the cleartext origin, and nothing else. */
    Program startAuthorizer(Actors allowed) throws IOException {
        Path ids = Files.write(dir.resolve("actors.txt"), allowed.spiffeIds());
        List<String> arguments = List.of(
                authorizerAddress.toString(),
                ids.toString(),
                stack.origins().target(RuleKind.HTTP).toString());
        return start(
                Program.java("-XX:+UseSerialGC -Dio.netty.leakDetection.level=disabled", Authorizer.class, arguments),
                authorizerAddress,
                "authorizer.log");
    }

    Envoys startEnvoy() throws IOException {
        HostAndPort cleartext = stack.origins().target(RuleKind.HTTP);
        HostAndPort tls = stack.origins().target(RuleKind.TLS_PASSTHROUGH);
        Path own = Files.createTempDirectory(dir, "envoy");
        Path config = Files.writeString(
                own.resolve("template.yaml"),
                Files.readString(CONFIGS.resolve("envoy.yaml"))
                        .replace("CLEARTEXT_TARGET", cleartext.toString())
                        .replace("CLEARTEXT_PORT", String.valueOf(cleartext.getPort()))
                        .replace("TLS_TARGET", tls.toString())
                        .replace("TLS_PORT", String.valueOf(tls.getPort())));
        int cores = Runtime.getRuntime().availableProcessors();
        Envoy envoy = lifetime.own(Envoy.start(config, own, stack.authority(), authorizerAddress, cores));
        return new Envoys(
                new Gateway("Envoy", envoy.address(), envoy.program()),
                new Gateway("Envoy with ext_authz", envoy.connectAddress(), envoy.program()));
    }

    private Program start(ProcessBuilder command, HostAndPort address, String log) {
        Program program = lifetime.own(new Program(command, dir.resolve(log)));
        program.awaitUntil(() -> accepts(address));
        return program;
    }

    private static boolean accepts(HostAndPort address) {
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }
}
