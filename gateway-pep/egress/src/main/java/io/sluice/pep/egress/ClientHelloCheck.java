package io.sluice.pep.egress;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.AbstractSniHandler;
import io.netty.util.concurrent.Future;
import io.sluice.api.rule.Host;
import io.sluice.api.rule.Match;
import io.sluice.api.rule.RuleKind;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.tunnel.Relay;
import io.sluice.pep.proxy.tunnel.Tunnel;
import org.jspecify.annotations.Nullable;

/**
 * The stage that decides a TLS tunnel, once, by its server name. Netty's parser consumes nothing, so the origin gets
 * the ClientHello exactly as it was sent. Confined to the tunnel's event loop.
 */
final class ClientHelloCheck extends AbstractSniHandler<Void> {
    /** Post-quantum hellos are about 2 KiB, and a session ticket can add several more. */
    private static final int MAX_HELLO_BYTES = 32 * 1024;

    /** The tunnel's deadline stands in for Netty's, which would close without recording a denial. */
    private static final long NO_TIMEOUT = 0;

    private final ActorTunnel tunnel;

    private ClientHelloCheck(ActorTunnel tunnel) {
        super(MAX_HELLO_BYTES, NO_TIMEOUT);
        this.tunnel = tunnel;
    }

    static void start(ActorTunnel tunnel, EgressTimeouts timeouts) {
        ClientHelloCheck check = new ClientHelloCheck(tunnel);
        tunnel.actorSide().attach(check);
        tunnel.actorSide()
                .setDeadline(
                        timeouts.handshake(),
                        () -> check.deny(new DeniedException(Denial.SILENCE, "the ClientHello stalled")));
    }

    @Override
    protected Future<Void> lookup(ChannelHandlerContext ctx, @Nullable String serverName) {
        return ctx.newSucceededFuture();
    }

    @Override
    protected void onLookupComplete(ChannelHandlerContext ctx, @Nullable String serverName, Future<Void> lookup) {
        if (!tunnel.actorSide().isOpen()) {
            return;
        }
        try {
            passThrough(authorize(serverName));
        } catch (DeniedException denial) {
            deny(denial);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        if (cause instanceof DecoderException) {
            tunnel.recordDenied(Stage.TLS, Denial.MALFORMED);
        }
        ctx.fireExceptionCaught(cause);
    }

    private Host authorize(@Nullable String serverName) throws DeniedException {
        Host host = serverName == null ? null : Host.parseServerName(serverName);
        if (host == null) {
            throw new DeniedException(Denial.BAD_HOST, "the ClientHello has no valid server name");
        }
        Match match = tunnel.policy().clientHello(host, tunnel.port());
        if (match == null) {
            throw new DeniedException(Denial.NO_RULE, "no rule allows TLS to " + host + " on port " + tunnel.port());
        }
        if (match.kind() != RuleKind.TLS_PASSTHROUGH) {
            throw new DeniedException(Denial.UNSUPPORTED_RULE, "this gateway does not intercept TLS for https rules");
        }
        return host;
    }

    private void passThrough(Host host) {
        Tunnel actorSide = tunnel.actorSide();
        actorSide.detach();
        if (!actorSide.isOpen()) {
            return;
        }
        Future<Tunnel> origin = tunnel.connect(Stage.TLS, host);
        origin.addListener(connected -> {
            if (connected.isSuccess()) {
                Relay.between(actorSide, origin.getNow());
            } else {
                actorSide.finish();
            }
        });
    }

    /** A client in the middle of a handshake could not read a reason, so the tunnel just closes. */
    private void deny(DeniedException denial) {
        tunnel.recordDenied(Stage.TLS, denial);
        tunnel.actorSide().finish();
    }
}
