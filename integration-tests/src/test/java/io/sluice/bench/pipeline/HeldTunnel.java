package io.sluice.bench.pipeline;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.sluice.bench.load.Latencies;
import java.io.EOFException;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** An Actor's end of a tunnel, which notes when it opened and when it was reset. Safe for any thread. */
final class HeldTunnel extends SimpleChannelInboundHandler<Object> {
    private static final int PATIENCE_SECONDS = 30;

    private final CompletableFuture<Void> answered = new CompletableFuture<>();
    private final CompletableFuture<Long> cutAtNanos = new CompletableFuture<>();
    private volatile long openedAtNanos;
    private volatile long revokedAtNanos;

    /** Fails if one of the tunnels, which nothing has revoked, has ended. */
    static void requireOpen(Collection<HeldTunnel> tunnels) {
        if (tunnels.stream().anyMatch(tunnel -> tunnel.cutAtNanos.isDone())) {
            throw new AssertionError("a tunnel ended without a revocation");
        }
    }

    /** Waits until each of the revoked tunnels is cut. */
    static Latencies awaitCuts(List<HeldTunnel> revoked) {
        return new Latencies(revoked.stream().map(HeldTunnel::millisToCut).toList());
    }

    /** Waits until the origin has answered through the tunnel, and returns when its CONNECT succeeded. */
    long awaitOpen() {
        answered.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
        return openedAtNanos;
    }

    /** Its revocation was due to be published at this {@link System#nanoTime}. */
    void revokedAt(long dueNanos) {
        revokedAtNanos = dueNanos;
    }

    /** Fails if the tunnel survives its revocation, or was cut before it. */
    double millisToCut() {
        long cutNanos = cutAtNanos.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
        if (cutNanos - revokedAtNanos <= 0) {
            throw new AssertionError("a tunnel was cut before its revocation");
        }
        return (cutNanos - revokedAtNanos) / 1e6;
    }

    void fail(Throwable cause) {
        answered.completeExceptionally(cause);
        cutAtNanos.completeExceptionally(cause);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        openedAtNanos = System.nanoTime();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Object response) {
        answered.complete(null);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            cutAtNanos.complete(System.nanoTime());
        }
        fail(cause);
        var _ = context.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        fail(new EOFException("the tunnel was closed rather than reset"));
    }
}
