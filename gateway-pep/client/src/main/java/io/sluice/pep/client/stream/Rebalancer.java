package io.sluice.pep.client.stream;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.InvalidInputException;
import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.loop.Moment;
import io.sluice.proto.v1.Progress;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Moves a session now and then to an edge chosen afresh, so that one which has restarted or joined gets its share.
 * Confined to the loop.
 *
 * <p>The session stays where it is until the other edge has connected and shown itself current, so a dead or lagging
 * choice costs no lookup. The choice may be the same address, behind which a load balancer then chooses anew.
 */
public final class Rebalancer {
    private static final Duration LONGEST_TRIAL = Duration.ofSeconds(5);

    private final EdgeSession session;
    private final Loop loop;
    private final Supplier<EdgeTransport> candidates;
    private final long intervalMillis;
    private final RandomGenerator random;
    private Runnable abandon = () -> {};

    /** Each of {@code candidates} must be new, and start at a random edge. */
    public Rebalancer(
            EdgeSession session, Supplier<EdgeTransport> candidates, Duration interval, RandomGenerator random) {
        this.session = session;
        this.loop = session.loop();
        this.candidates = candidates;
        this.intervalMillis = interval.toMillis();
        this.random = random;
    }

    /** Waits between half and one and a half intervals before each trial, so that clients do not move together. */
    public void start() {
        assert loop.isCurrentThread();
        Duration wait = Duration.ofMillis(intervalMillis / 2 + random.nextLong(intervalMillis + 1));
        abandon = loop.schedule(wait, () -> new Trial().begin())::cancel;
    }

    /** Must be called no later than the session is closed. */
    public void stop() {
        assert loop.isCurrentThread();
        abandon.run();
    }

    private final class Trial implements EdgeTransport.Listener {
        private final EdgeTransport candidate = candidates.get();
        private final EdgeTransport.Stream stream = candidate.open(session.seen(), this);
        private final Loop.Timer deadline = loop.schedule(LONGEST_TRIAL, () -> onClosed("the edge did not answer"));

        void begin() {
            abandon = this::drop;
            stream.send(ProgressResource.SUBSCRIBE);
        }

        @Override
        public void onResponse(DeltaDiscoveryResponse response) {
            if (isCurrent(response)) {
                end();
                session.moveTo(candidate);
            } else {
                drop();
            }
            start();
        }

        @Override
        public void onClosed(String cause) {
            drop();
            start();
        }

        /** A partition on which the edge is behind this client is reported as never complete. */
        private boolean isCurrent(DeltaDiscoveryResponse response) {
            Progress report;
            try {
                report = ProgressResource.read(response);
            } catch (InvalidInputException e) {
                return false;
            }
            Moment now = loop.now();
            StreamProgress progress = new StreamProgress(report.getPartitionsCount());
            progress.advance(report, now);
            return report.getPartitionsCount() > 0 && !session.isLagging(now.millisSince(progress.oldest(now)));
        }

        private void drop() {
            end();
            candidate.leaveEdge();
        }

        private void end() {
            deadline.cancel();
            stream.cancel();
        }
    }
}
