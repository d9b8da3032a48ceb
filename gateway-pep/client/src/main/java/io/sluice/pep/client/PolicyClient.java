package io.sluice.pep.client;

import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.loop.ThreadLoop;
import io.sluice.pep.client.stream.EdgeSession;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A gateway's source of policies: one thread, one stream to an edge, and a cache. Safe for any thread. */
public final class PolicyClient implements PolicySource, AutoCloseable {
    /** Short enough that a forgotten hold ends, and long enough that nobody has to renew one through the night. */
    public static final Duration LONGEST_HOLD = Duration.ofHours(24);

    private final ThreadLoop loop = new ThreadLoop("sluice-client");
    private final EdgeLink link;
    private final EdgeSession session;
    private final PolicyCache policies;
    private volatile boolean closed;

    private PolicyClient(ClientConfig config, MeterRegistry meters) {
        link = new EdgeLink(loop, config, meters, EdgeSession.METER_PREFIX);
        session = link.session();
        policies = new PolicyCache(session, config.limits(), meters);
    }

    /** Returns at once, and keeps trying the edges until it is closed. */
    public static PolicyClient connect(ClientConfig config, MeterRegistry meters) {
        PolicyClient client = new PolicyClient(config, meters);
        client.loop.execute(client.link::start);
        return client;
    }

    @Override
    public CompletableFuture<Admission> acquire(ActorIdentity actor, Consumer<Revocation> onRevoked) {
        return policies.acquire(actor, onRevoked);
    }

    /** True from when an edge has proved every partition current, until every partition is stale and no hold lasts. */
    public boolean isReady() {
        return !closed && session.isReady();
    }

    /**
     * Keeps enforcing what is cached past the staleness bound, for {@code length} from now and in place of any earlier
     * hold. Zero ends a hold. Changes that arrive still apply, and an Actor that this client never proved current is
     * still refused.
     *
     * @return completes once the hold is in force or, if it was ended, once what is stale has been revoked
     */
    public CompletableFuture<Void> hold(Duration length) {
        requireHoldable(length);
        return CompletableFuture.runAsync(() -> session.hold(length), loop);
    }

    /** Throws {@link InvalidInputException} unless {@link #hold} would take {@code length}. */
    public static void requireHoldable(Duration length) {
        if (length.isNegative() || length.compareTo(LONGEST_HOLD) > 0) {
            throw new InvalidInputException(
                    "", "a hold lasts at most " + LONGEST_HOLD.toHours() + " hours, and can be renewed");
        }
    }

    /** Revokes every lease, refuses every waiting request, and disconnects. */
    @Override
    public void close() {
        closed = true;
        loop.executeAndWait(link::close);
    }
}
