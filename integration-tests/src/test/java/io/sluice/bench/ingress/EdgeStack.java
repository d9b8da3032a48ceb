package io.sluice.bench.ingress;

import io.netty.handler.ssl.SslContext;
import io.sluice.bench.load.Sockets;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.DevPki;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.KafkaProcess;
import io.sluice.tls.MutualTls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What surrounds the gateway: callers in front, a stand-in for Substrate behind, and the path to an edge. */
final class EdgeStack {
    private static final int PARTITIONS = 1;

    /** Calls of {@code ResumeActor} as each end has counted them, and the gateway's connections to the worker. */
    record Counts(double callsSent, double callsReceived, double dials) {
        Counts minus(Counts earlier) {
            return new Counts(
                    callsSent - earlier.callsSent, callsReceived - earlier.callsReceived, dials - earlier.dials);
        }
    }

    private final Map<Group, Actors> actors = new EnumMap<>(Group.class);
    private final KafkaProcess kafka;
    private final Deployment sluice;
    private final Role resolver;
    private final Role edge;
    private final Substrate substrate;
    private final Sockets sockets;
    private final SslContext callerTls;

    /** Leaves {@code lifetime} to stop what it starts. */
    EdgeStack(Path dir, Lifetime lifetime) throws IOException, InterruptedException {
        kafka = lifetime.own(new KafkaProcess(dir, true));
        sluice = lifetime.own(new Deployment(dir, kafka.settings(), PARTITIONS, ""));
        resolver = sluice.startResolver();
        edge = sluice.startEdge();
        substrate = new Substrate(sluice.pki(), DevPki.STACK_ID, lifetime);
        sockets = lifetime.own(new Sockets());
        DevFolder files = new DevFolder(dir);
        callerTls = MutualTls.load(files.clientCredential(), files.roots())
                .clientContext()
                .build();
        for (Group group : Group.values()) {
            actors.put(group, substrate.run(group));
        }
        resolver.awaitReady();
        sluice.publish(edge.awaitReady(), substrate.mutations());
    }

    /** Stops all that feeds it too, since even when idle they take a share of the cores. */
    void stopEdge() {
        edge.program().close();
        resolver.program().close();
        sluice.publisher().close();
        kafka.close();
    }

    Role startGateway(Arm arm) {
        List<String> flags = new ArrayList<>(List.of("--worker-port=" + substrate.connectPort()));
        if (arm == Arm.CACHE_OFF) {
            flags.add("--cache=off");
        } else if (arm == Arm.WITH_EDGE) {
            flags.add("--edge=" + edge.address());
        }
        return sluice.startIngress(substrate.controlAddress(), flags.toArray(String[]::new))
                .awaitReady();
    }

    Actors actors(Group group) {
        return actors.get(group);
    }

    Traffic open(Role gateway, Actors targets, int bodyBytes) {
        return new Traffic(sockets, callerTls, gateway.address(), targets, bodyBytes);
    }

    Counts counts(Role gateway) {
        return new Counts(
                gateway.admin().metric("sluice_ingress_resume_calls_total"),
                (double) substrate.resumeCalls(),
                gateway.admin().metric("sluice_ingress_worker_dials_total"));
    }
}
