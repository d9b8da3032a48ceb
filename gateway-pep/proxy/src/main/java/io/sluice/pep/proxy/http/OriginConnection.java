package io.sluice.pep.proxy.http;

import io.netty.handler.codec.http.HttpScheme;
import io.sluice.pep.proxy.tunnel.Tunnel;

/** A connection to an origin, which carries one request at a time or many. Confined to its tunnel's event loop. */
public abstract sealed class OriginConnection permits Http1Origin, Http2Origin {
    final Tunnel tunnel;
    private Runnable onIdle = () -> {};

    OriginConnection(Tunnel tunnel) {
        this.tunnel = tunnel;
    }

    /** {@code scheme} is what HTTP/2 states in each request. */
    public static OriginConnection on(Tunnel tunnel, boolean http2, HttpScheme scheme) {
        return http2 ? new Http2Origin(tunnel, scheme) : new Http1Origin(tunnel, Allowance.UNLIMITED);
    }

    /** HTTP/1.1 on a tunnel that is one of several on a connection. */
    public static OriginConnection onShared(Tunnel tunnel, Allowance allowance) {
        return new Http1Origin(tunnel, allowance);
    }

    /** Whether a request is under way, or has its place reserved. */
    public abstract boolean isBusy();

    /** Closes cleanly if it is not busy, and with a reset if it is. */
    public final void close() {
        if (isBusy()) {
            reset();
        } else {
            closeIdle();
        }
    }

    public final void reset() {
        tunnel.reset();
    }

    public final void onClosed(Runnable listener) {
        tunnel.onClosed(ending -> listener.run());
    }

    abstract boolean isMultiplexed();

    /** Whether it can take a request now. */
    abstract boolean hasRoom();

    /** Reserves the place of one request. */
    abstract OriginStream newStream();

    abstract void closeIdle();

    /** {@code listener} runs each time that it stops being busy and can serve again. */
    final void onIdle(Runnable listener) {
        onIdle = listener;
    }

    final void becameIdle() {
        onIdle.run();
    }
}
