package io.sluice.pep.client;

import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.grpc.GrpcEdgeTransport;
import io.sluice.pep.client.loop.ThreadLoop;
import io.sluice.pep.client.stream.EdgeSession;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A gateway's source of policies: one thread, one stream to an edge, and a cache. Safe for any thread. */
public final class PolicyClient implements PolicySource, AutoCloseable {
    private final ThreadLoop loop = new ThreadLoop("sluice-client");
    private final EdgeSession session;
    private final PolicyCache policies;
    private volatile boolean closed;

    private PolicyClient(ClientConfig config, MeterRegistry meters) {
        session = new EdgeSession(
                loop,
                new GrpcEdgeTransport(config.edges(), config.transport(), loop),
                new Random(),
                config.limits().maxStaleness(),
                meters);
        policies = new PolicyCache(session, config.limits(), meters);
    }

    /** Returns at once, and keeps trying the edges until it is closed. */
    public static PolicyClient connect(ClientConfig config, MeterRegistry meters) {
        PolicyClient client = new PolicyClient(config, meters);
        client.loop.execute(client.session::start);
        return client;
    }

    @Override
    public CompletableFuture<Admission> acquire(ActorIdentity actor, Consumer<Revocation> onRevoked) {
        return policies.acquire(actor, onRevoked);
    }

    /** True from when an edge has proved every partition current, until every partition is stale. */
    public boolean isReady() {
        return !closed && session.isReady();
    }

    /** Revokes every lease, refuses every waiting request, and disconnects. */
    @Override
    public void close() {
        closed = true;
        loop.executeAndWait(session::close);
    }
}
