package io.sluice.pep.egress;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.rule.Host;
import io.sluice.pep.egress.intercept.Interceptor;
import io.sluice.pep.egress.intercept.OriginTls;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;

/** The two halves of intercepting TLS: standing in for the origin, and reaching the real one. */
record Interception(Interceptor leaves, OriginTls origins, PendingNames minting) {
    Interception(Interceptor leaves, OriginTls origins) {
        this(leaves, origins, new PendingNames(64, "a certificate"));
    }

    /** Completes the handshake whose ClientHello the tunnel holds. Fails with a {@link DeniedException}. */
    Future<Tunnel> impersonate(Host serverName, ActorIdentity actor, Tunnel actorSide, Duration limit) {
        EventLoop loop = actorSide.eventLoop();
        Future<SslContext> leaf = minting.start(actor, serverName, loop, () -> leaves.contextFor(loop, serverName));
        Future<Tunnel> handshake = Steps.then(
                loop,
                leaf,
                context -> actorSide.startTls(context.newHandler(ByteBufAllocator.DEFAULT), limit),
                Tunnel::reset);
        return Steps.explain(
                loop,
                handshake,
                cause -> cause instanceof DeniedException
                        ? cause
                        : new DeniedException(
                                Denial.INTERCEPTION_FAILED,
                                (leaf.isSuccess() ? "no TLS handshake with the Actor: " : "no certificate: ")
                                        + HandshakeFailures.describe(cause)),
                Tunnel::reset);
    }

    /** Starts TLS on a connection to an origin, and verifies it. Fails with a {@link DeniedException}. */
    Future<Tunnel> secure(Tunnel origin, Destination destination, Duration limit) {
        SslHandler tls = origins.newHandler(
                ByteBufAllocator.DEFAULT, destination.host(), destination.port(), destination.http2());
        return Steps.explain(
                origin.eventLoop(),
                origin.startTls(tls, limit),
                cause -> new DeniedException(
                        Denial.UNTRUSTED_ORIGIN,
                        "no verified TLS to " + destination.host() + ": " + HandshakeFailures.describe(cause)),
                Tunnel::reset);
    }
}
