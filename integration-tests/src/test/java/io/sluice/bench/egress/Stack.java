package io.sluice.bench.egress;

import com.google.common.collect.ObjectArrays;
import io.netty.handler.ssl.ClientAuth;
import io.sluice.api.rule.RuleKind;
import io.sluice.bench.load.Sockets;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.SampleOrigin;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.KafkaProcess;
import io.sluice.tls.CertificateAuthority;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** The policy path, the origins and the load's sockets, for gateways as shipped and the Actors who use them. */
final class Stack {
    private static final int PARTITIONS = 1;

    private final Path dir;
    private final Deployment sluice;
    private final Role edge;
    private final Sockets sockets;
    private final Origins origins;

    /** Leaves {@code lifetime} to stop what it starts. */
    Stack(Path dir, Lifetime lifetime) throws IOException {
        this.dir = dir;
        KafkaProcess kafka = lifetime.own(new KafkaProcess(dir, true));
        sluice = lifetime.own(new Deployment(dir, kafka.settings(), PARTITIONS, ""));
        sluice.addHost(SampleOrigin.HOST);
        CertificateAuthority.create("Interception").credential().write(dir.resolve("intercept.pem"));
        Role resolver = sluice.startResolver();
        edge = sluice.startEdge();
        sockets = lifetime.own(new Sockets());
        origins = new Origins(
                sockets,
                sluice.pki()
                        .originTls()
                        .serverContext()
                        .clientAuth(ClientAuth.NONE)
                        .build());
        Stream.of(resolver, edge).forEach(Role::awaitReady);
    }

    Gateway startGateway(String... moreFlags) {
        String[] flags = {
            "--intercept-ca=" + dir.resolve("intercept.pem"), "--upstream-ca=" + new DevFolder(dir).roots()
        };
        Role role = sluice.startEgress(List.of(edge.address()), ObjectArrays.concat(flags, moreFlags, String.class))
                .awaitReady();
        return new Gateway("Sluice", role.address(), role.program());
    }

    /** Returns once the edge serves their policies, each of which has {@code rules} rules. */
    Actors run(String atespace, int count, RuleKind kind, int rules) throws InterruptedException {
        Actors actors = new Actors(authority(), atespace, count);
        sluice.publish(edge, actors.run(kind, origins.target(kind), rules));
        return actors;
    }

    Tunnels tunnels(Gateway gateway, RuleKind kind) {
        return new Tunnels(sockets, gateway.address(), origins.target(kind));
    }

    Traffic open(Scenario scenario, Gateway gateway, Actors actors) throws SSLException {
        return new Traffic(scenario, tunnels(gateway, scenario.kind()), actors);
    }

    /** A JVM compiles a method after some thousands of calls, however long those take. */
    void warmUp(Scenario scenario, Gateway gateway, Actors actors, int operations) throws Exception {
        try (Traffic traffic = open(scenario, gateway, actors)) {
            traffic.load().runTimes(operations);
        }
    }

    CertificateAuthority authority() {
        return sluice.pki().authority();
    }

    Origins origins() {
        return origins;
    }
}
