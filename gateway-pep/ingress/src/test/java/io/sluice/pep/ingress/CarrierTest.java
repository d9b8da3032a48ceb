package io.sluice.pep.ingress;

import static io.sluice.pep.ingress.IngressFixture.ACTOR;
import static io.sluice.pep.ingress.IngressFixture.FIRST_ID;
import static io.sluice.pep.ingress.IngressFixture.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.concurrent.Future;
import io.sluice.api.name.Uid;
import io.sluice.pep.proxy.http.OriginConnection;
import io.sluice.pep.testing.MemoryTunnel;
import io.sluice.pep.testing.NettyLeaks;
import java.net.InetAddress;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** In memory, so that the test decides when the event loop's tasks run. */
@ExtendWith(NettyLeaks.class)
class CarrierTest {
    private static final Duration DAY = Duration.ofDays(1);

    /** Netty leaves listeners to a later task once this many are running, one inside another. */
    private static final int MAX_LISTENER_DEPTH = 8;

    private static final byte[] EMPTY_SETTINGS = {0, 0, 0, 4, 0, 0, 0, 0, 0};

    /** A HEADERS frame with {@code :status: 200} for stream 3, the first that Netty's client opens. */
    private static final byte[] ACCEPTED = {0, 0, 1, 1, 4, 0, 0, 0, 3, (byte) 0x88};

    private final EmbeddedChannel channel = new EmbeddedChannel();
    private Carrier carrier;
    private Future<OriginConnection> connect;

    @BeforeEach
    void sendAConnect() {
        carrier = new Carrier(new MemoryTunnel(channel, DAY), new IngressTimeouts(DAY, DAY, DAY, DAY, HOUR), _ -> {});
        channel.runPendingTasks();
        channel.writeInbound(Unpooled.wrappedBuffer(EMPTY_SETTINGS));
        Worker worker = new Worker(InetAddress.getLoopbackAddress(), FIRST_ID);
        connect = carrier.open(new ActorPort(worker, ACTOR, Uid.random(), 80, Passage.SHARED));
        channel.runPendingTasks();
    }

    @AfterEach
    void close() {
        carrier.reset();
        channel.runPendingTasks();
        channel.releaseOutbound();
    }

    @Test
    void anAcceptedConnectOpensATunnel() {
        channel.writeInbound(Unpooled.wrappedBuffer(ACCEPTED));

        assertThat(connect.isSuccess()).isTrue();
        assertThat(hasOpenTunnel()).isTrue();
    }

    @Test
    void anAnswerThatOvertakesTheNewsOfACancellationLeavesNoTunnelOpen() {
        AtomicBoolean told = new AtomicBoolean();
        connect.addListener(_ -> told.set(true));
        insideListeners(MAX_LISTENER_DEPTH, () -> connect.cancel(false));
        assertThat(connect.isCancelled()).isTrue();
        assertThat(told).as("whether the listeners have run").isFalse();

        channel.writeInbound(Unpooled.wrappedBuffer(ACCEPTED));

        assertThat(told).isTrue();
        assertThat(hasOpenTunnel()).isFalse();
        assertThat(carrier.hasRoom()).isTrue();
    }

    /** A tunnel that nobody holds shows only by its idle timer, the one limit here that is under a day. */
    private boolean hasOpenTunnel() {
        return channel.runScheduledPendingTasks() <= HOUR.toNanos();
    }

    private void insideListeners(int depth, Runnable action) {
        if (depth == 0) {
            action.run();
        } else {
            channel.newPromise().setSuccess().addListener(_ -> insideListeners(depth - 1, action));
        }
    }
}
