package io.sluice.bench.ingress;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.io.Resources;
import com.google.common.net.HostAndPort;
import io.netty.handler.ssl.SslContext;
import io.sluice.bench.load.CpuMeter;
import io.sluice.bench.load.Sockets;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.DevPki;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.AdminPort;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.Envoy;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Program;
import io.sluice.pep.ingress.WorkerPort;
import io.sluice.tls.Credential;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Callers and a stand-in for Substrate, and the gateways that can be started between them. */
final class Gateways {
    /** As many as Envoy takes by default, and as Sluice's ingress has event loops. */
    private static final int THREADS = Runtime.getRuntime().availableProcessors();

    /** Where callers connect, and every process that works for them there. */
    record Gateway(HostAndPort address, List<Program> programs) implements AutoCloseable {
        CpuMeter cpu() {
            return new CpuMeter(programs.stream()
                    .map(Program::handle)
                    .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
                    .toArray(ProcessHandle[]::new));
        }

        @Override
        public void close() {
            programs.forEach(Program::close);
        }
    }

    private final Map<Group, Actors> actors = new EnumMap<>(Group.class);
    private final Path dir;
    private final Lifetime lifetime;
    private final DevFolder files;
    private final DevPki pki;
    private final Substrate substrate;
    private final Sockets sockets;
    private final SslContext callerTls;

    /** Leaves {@code lifetime} to stop what it starts. */
    Gateways(Path dir, Lifetime lifetime) throws IOException {
        this.dir = dir;
        this.lifetime = lifetime;
        files = new DevFolder(dir);
        pki = new DevPki(files);
        issue(Envoy.ROUTER_ID).write(routerCredential());
        substrate = new Substrate(pki, Envoy.ROUTER_ID, lifetime);
        sockets = lifetime.own(new Sockets());
        callerTls = pki.tls(issue(Envoy.CALLER_ID)).clientContext().build();
        for (Group group : List.of(Group.WARM_UP, Group.FEW)) {
            actors.put(group, substrate.run(group));
        }
    }

    Gateway startExtProc(String cacheFlag) throws IOException {
        return startInFrontOf(startServer(cacheFlag), Envoy.PLAIN);
    }

    /** Misses alone are too few to get the server's code compiled, so it first serves an Envoy with no hit path. */
    Gateway startHitPath(Duration serverWarmUp) throws Exception {
        Role server = startServer("--cache=on");
        try (Envoy plain = startEnvoy(Envoy.PLAIN, server.address())) {
            warmUp(new Gateway(plain.address(), List.of(plain.program())), serverWarmUp);
        }
        return startInFrontOf(server, Envoy.HIT_PATH);
    }

    Gateway startStaticRoute() throws IOException {
        String config = Resources.toString(Resources.getResource(Gateways.class, "static-route.yaml"), UTF_8)
                .replace("port_value: 443", "port_value: " + substrate.proxyPort());
        Envoy envoy = startEnvoy(Files.writeString(dir.resolve("static-route.yaml"), config), FreePorts.next());
        return new Gateway(envoy.address(), List.of(envoy.program()));
    }

    Gateway startNginx() throws IOException {
        Nginx nginx = lifetime.own(new Nginx(
                Files.createTempDirectory(dir, "nginx"),
                routerCredential(),
                files.roots(),
                actors.values(),
                substrate.proxyPort()));
        return new Gateway(nginx.address(), List.of(nginx.program()));
    }

    Gateway startOwnIngress(WorkerPort.Kind port) throws IOException {
        Role ingress = startIngress(
                port,
                "--worker-protocol=" + Ascii.toLowerCase(port.name()),
                "--connect-listen=" + FreePorts.next(),
                "--allow-client=" + Envoy.CALLER_ID);
        return new Gateway(ingress.address(), List.of(ingress.program()));
    }

    Traffic open(Gateway gateway, Group group) {
        return new Traffic(sockets, callerTls, gateway.address(), actors.get(group), 0);
    }

    void warmUp(Gateway gateway, Duration time) throws Exception {
        Traffic.warmUp(() -> open(gateway, Group.WARM_UP), time);
    }

    long resumeCalls() {
        return substrate.resumeCalls();
    }

    private Role startServer(String cacheFlag) throws IOException {
        return startIngress(WorkerPort.Kind.PROXY, "--ext-proc", "--allow-client=" + Envoy.ROUTER_ID, cacheFlag);
    }

    private Gateway startInFrontOf(Role server, Path config) throws IOException {
        Envoy envoy = startEnvoy(config, server.address());
        return new Gateway(envoy.address(), List.of(envoy.program(), server.program()));
    }

    private Envoy startEnvoy(Path config, HostAndPort extProc) throws IOException {
        return lifetime.own(
                Envoy.start(config, Files.createTempDirectory(dir, "envoy"), pki.authority(), extProc, THREADS));
    }

    private Role startIngress(WorkerPort.Kind port, String... flags) throws IOException {
        HostAndPort address = FreePorts.next();
        AdminPort admin = new AdminPort(FreePorts.next());
        List<String> arguments = new ArrayList<>(List.of(
                "ingress",
                "--listen=" + address,
                "--admin=" + admin.address(),
                "--tls-cert=" + routerCredential(),
                "--tls-ca=" + files.roots(),
                "--ate-api=" + substrate.controlAddress(),
                "--worker-port=" + (port == WorkerPort.Kind.PROXY ? substrate.proxyPort() : substrate.connectPort())));
        arguments.addAll(List.of(flags));
        Program program = new Program(Program.sluice("", arguments), Files.createTempFile(dir, "ingress-", ".log"));
        return new Role(lifetime.own(program), address, admin).awaitReady();
    }

    private Path routerCredential() {
        return dir.resolve("router.pem");
    }

    private Credential issue(String spiffeId) {
        return pki.authority().issueService(spiffeId, List.of("localhost", "127.0.0.1"), Duration.ofDays(1));
    }
}
