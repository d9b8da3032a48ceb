package io.sluice.pep.client.stream;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.LogPosition;
import io.sluice.api.xds.Positions;
import io.sluice.pep.client.loop.Loop;
import io.sluice.proto.v1.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when an edge serves given positions. A stream reports progress at once and then only each second, so this
 * asks on a fresh stream every few milliseconds, over one connection. Confined to the loop.
 */
public final class PositionPoller {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(100);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(4);

    /** About a second, after which another edge may well be further ahead. */
    private static final int POLLS_PER_EDGE = 100;

    private record Wait(List<LogPosition> positions, CompletableFuture<Boolean> served) {
        boolean isServedBy(Progress progress) {
            return positions.stream()
                    .allMatch(position -> position.partition() < progress.getPartitionsCount()
                            && progress.getPartitions(position.partition()).getPosition() >= position.offset());
        }
    }

    private final Loop loop;
    private final EdgeTransport transport;
    private final List<Wait> waits = new ArrayList<>();
    private boolean polling;
    private int fruitlessPolls;
    private boolean closed;
    private volatile @Nullable String lastFailure;

    public PositionPoller(Loop loop, EdgeTransport transport) {
        this.loop = loop;
        this.transport = transport;
    }

    /** Completes {@code served} with true once an edge serves {@code positions}. Completing it otherwise gives up. */
    public void await(List<LogPosition> positions, CompletableFuture<Boolean> served) {
        assert loop.isCurrentThread();
        if (closed) {
            served.complete(false);
            return;
        }
        waits.add(new Wait(positions, served));
        if (!polling) {
            poll();
        }
    }

    /** Why the latest poll got no answer, or null if it got one. Safe on any thread. */
    public @Nullable String lastFailure() {
        return lastFailure;
    }

    public void close() {
        assert loop.isCurrentThread();
        closed = true;
        waits.forEach(wait -> wait.served().complete(false));
        transport.leaveEdge();
    }

    private void poll() {
        waits.removeIf(wait -> wait.served().isDone());
        polling = !waits.isEmpty();
        if (polling) {
            new Poll().stream.send(ProgressResource.SUBSCRIBE);
        } else {
            fruitlessPolls = 0;
        }
    }

    private void leaveEdge() {
        fruitlessPolls = 0;
        transport.leaveEdge();
    }

    private final class Poll implements EdgeTransport.Listener {
        private final EdgeTransport.Stream stream = transport.open(Positions.NONE, this);
        private final Loop.Timer silence = loop.schedule(LONGEST_SILENCE, () -> onClosed("the edge did not answer"));

        @Override
        public void onResponse(DeltaDiscoveryResponse response) {
            Progress progress;
            try {
                progress = ProgressResource.read(response);
            } catch (InvalidInputException e) {
                onClosed("the edge sent " + e.getMessage());
                return;
            }
            lastFailure = null;
            end(POLL_INTERVAL);
            for (Wait wait : waits) {
                if (wait.isServedBy(progress)) {
                    fruitlessPolls = 0;
                    wait.served().complete(true);
                }
            }
            if (++fruitlessPolls >= POLLS_PER_EDGE) {
                leaveEdge();
            }
        }

        @Override
        public void onClosed(String cause) {
            lastFailure = cause;
            end(RETRY_INTERVAL);
            leaveEdge();
        }

        private void end(Duration untilNext) {
            silence.cancel();
            stream.cancel();
            loop.schedule(untilNext, PositionPoller.this::poll);
        }
    }
}
