package io.sluice.pep.testing;

import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;

/** A tunnel with no socket, for a test that has to decide how bytes are split or when tasks run. */
public final class MemoryTunnel extends Tunnel {
    private final EmbeddedChannel channel;

    public MemoryTunnel(EmbeddedChannel channel, Duration idleLimit) {
        super(channel, idleLimit);
        this.channel = channel;
    }

    @Override
    protected Future<?> sendEndOfOutput() {
        return channel.newSucceededFuture();
    }

    @Override
    protected void closeCleanly() {
        abort();
    }

    @Override
    protected boolean leavesInputIntact(Throwable writeFailure) {
        return false;
    }

    /** Closes beneath the stage, as a socket's tunnel does. */
    @Override
    protected void abort() {
        var _ = channel.pipeline().firstContext().close();
    }
}
