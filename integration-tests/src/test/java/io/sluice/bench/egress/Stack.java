package io.sluice.bench.egress;

import static io.sluice.bench.egress.Policies.FEWEST_RULES;
import static io.sluice.bench.egress.Policies.MOST_RULES;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import com.google.common.net.HostAndPort;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.sluice.api.rule.RuleKind;
import io.sluice.bench.load.CpuMeter;
import io.sluice.bench.load.Origin;
import io.sluice.bench.load.Sockets;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.SampleOrigin;
import io.sluice.cli.role.Lifetime;
import io.sluice.events.Mutation;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.KafkaProcess;
import io.sluice.tls.CertificateAuthority;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** A gateway as shipped, the policy path behind it, its origins, and running Actors for each policy. */
final class Stack {
    private static final int PARTITIONS = 1;

    private final Table<RuleKind, Integer, Actors> actors = HashBasedTable.create();
    private final Sockets sockets;
    private final int cleartextPort;
    private final int tlsPort;
    private final Role gateway;

    /** Starts what {@code kinds} need, and leaves {@code lifetime} to stop it. */
    Stack(Set<RuleKind> kinds, Path dir, Lifetime lifetime) throws IOException, InterruptedException {
        KafkaProcess kafka = lifetime.own(new KafkaProcess(dir, true));
        Deployment sluice = lifetime.own(new Deployment(dir, kafka.settings(), PARTITIONS, ""));
        sluice.addHost(SampleOrigin.HOST);
        Path interceptCa = dir.resolve("intercept.pem");
        CertificateAuthority.create("Interception").credential().write(interceptCa);
        Role resolver = sluice.startResolver();
        Role edge = sluice.startEdge();
        gateway = sluice.startEgress(
                List.of(edge.address()),
                "--intercept-ca=" + interceptCa,
                "--upstream-ca=" + new DevFolder(dir).roots());

        sockets = lifetime.own(new Sockets());
        SslContext originTls = sluice.pki()
                .originTls()
                .serverContext()
                .clientAuth(ClientAuth.NONE)
                .build();
        cleartextPort = Origin.cleartext(sockets);
        tlsPort = Origin.overTls(sockets, originTls);

        List<Mutation> mutations = new ArrayList<>();
        for (RuleKind kind : kinds) {
            for (int rules : List.of(FEWEST_RULES, MOST_RULES)) {
                Actors group = new Actors(sluice.pki().authority(), kind, rules);
                actors.put(kind, rules, group);
                mutations.addAll(group.run(origin(kind)));
            }
        }
        Stream.of(resolver, edge, gateway).forEach(Role::awaitReady);
        sluice.publish(edge, mutations);
    }

    CpuMeter gatewayCpu() {
        return new CpuMeter(gateway.program().handle());
    }

    Traffic open(Scenario scenario, int rules) throws SSLException {
        Tunnels tunnels = new Tunnels(sockets, gateway.address(), origin(scenario.kind()));
        return new Traffic(scenario, tunnels, actors.get(scenario.kind(), rules));
    }

    private HostAndPort origin(RuleKind kind) {
        return HostAndPort.fromParts(SampleOrigin.HOST, kind == RuleKind.HTTP ? cleartextPort : tlsPort);
    }
}
