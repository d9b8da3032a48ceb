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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The stage that decides a TLS tunnel, once, by its server name. Netty's parser consumes nothing, so the next stage
 * gets the ClientHello exactly as it was sent. Confined to the tunnel's event loop.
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

    static void start(ActorTunnel tunnel) {
        ClientHelloCheck check = new ClientHelloCheck(tunnel);
        tunnel.actorSide().attach(check);
        tunnel.actorSide()
                .setDeadline(
                        tunnel.gateway().timeouts().handshake(),
                        () -> check.deny(
                                tunnel.subject(), new DeniedException(Denial.SILENCE, "the ClientHello stalled")));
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
        Host host = serverName == null ? null : Host.parseServerName(serverName);
        Subject asked = tunnel.subject().to(host);
        try {
            if (host == null) {
                throw new DeniedException(Denial.BAD_HOST, "the ClientHello has no valid server name");
            }
            Match match = authorize(host);
            asked = asked.by(match);
            tunnel.actorSide().detach();
            if (!tunnel.actorSide().isOpen()) {
                return;
            }
            if (match.kind() == RuleKind.TLS_PASSTHROUGH) {
                proceed(asked, tunnel.connect(host), origin -> Relay.between(tunnel.actorSide(), origin));
            } else {
                proceed(asked, intercept(host), actorSide -> RequestCheck.startIntercepted(tunnel, host));
            }
        } catch (DeniedException denial) {
            deny(asked, denial);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        if (cause instanceof DecoderException) {
            String reason = "not a well-formed ClientHello of at most " + MAX_HELLO_BYTES + " bytes";
            tunnel.recordDenied(Stage.TLS, tunnel.subject(), new DeniedException(Denial.MALFORMED, reason));
        }
        ctx.fireExceptionCaught(cause);
    }

    private Match authorize(Host host) throws DeniedException {
        Match match = tunnel.policy().clientHello(host, tunnel.port());
        if (match == null) {
            throw new DeniedException(Denial.NO_RULE, "no rule allows TLS to " + host + " on port " + tunnel.port());
        }
        return match;
    }

    private Future<Tunnel> intercept(Host host) throws DeniedException {
        Interception interception = tunnel.gateway().interception();
        if (interception == null) {
            throw new DeniedException(Denial.UNSUPPORTED_RULE, "an https rule needs the gateway's --intercept-ca");
        }
        return interception.impersonate(
                host,
                tunnel.actor(),
                tunnel.actorSide(),
                tunnel.gateway().timeouts().handshake());
    }

    private void proceed(Subject asked, Future<Tunnel> step, Consumer<Tunnel> next) {
        step.addListener(ended -> {
            tunnel.recordOutcome(Stage.TLS, asked, step);
            if (step.isSuccess()) {
                next.accept(step.getNow());
            } else {
                tunnel.actorSide().dismiss();
            }
        });
    }

    /** A client in the middle of a handshake could not read a reason, so the tunnel just closes. */
    private void deny(Subject asked, DeniedException denial) {
        tunnel.recordDenied(Stage.TLS, asked, denial);
        tunnel.actorSide().dismiss();
    }
}
