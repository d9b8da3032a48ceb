package io.sluice.pep.egress;

import static io.sluice.api.InvalidInputException.quote;

import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.api.rule.Host;
import io.sluice.api.rule.Match;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.http.Http1Forwarder;
import io.sluice.pep.proxy.http.OriginConnection;
import io.sluice.pep.proxy.http.Router;
import io.sluice.pep.proxy.tunnel.Tunnel;
import org.jspecify.annotations.Nullable;

/**
 * Decides every cleartext request in a tunnel by its Host. Confined to the tunnel's event loop.
 *
 * <p>It keeps the last origin connection for the next request to the same host. That connection serves no other
 * tunnel, so it never crosses Actors or outlives its generation.
 */
final class RequestCheck implements Router {
    private record Kept(Host host, OriginConnection connection) {}

    private final ActorTunnel tunnel;
    private @Nullable Kept kept;

    private RequestCheck(ActorTunnel tunnel) {
        this.tunnel = tunnel;
    }

    static void start(ActorTunnel tunnel, EgressTimeouts timeouts) {
        RequestCheck check = new RequestCheck(tunnel);
        Http1Forwarder.serve(tunnel.actorSide(), check, timeouts.nextRequest());
        tunnel.actorSide().onClosed(check::onActorClosed);
    }

    @Override
    public Future<OriginConnection> route(HttpRequest head, String authority) {
        EventLoop loop = tunnel.actorSide().eventLoop();
        Host host;
        try {
            host = authorize(authority);
        } catch (DeniedException denial) {
            return loop.newFailedFuture(tunnel.recordDenied(Stage.HTTP, denial));
        }
        if (kept != null && kept.host().equals(host) && kept.connection().isIdle()) {
            tunnel.recordAllowed(Stage.HTTP, host);
            return loop.newSucceededFuture(kept.connection());
        }
        closeKept();
        Promise<OriginConnection> routed = loop.newPromise();
        Future<Tunnel> origin = tunnel.connect(Stage.HTTP, host);
        origin.addListener(connected -> {
            if (connected.isSuccess()) {
                kept = new Kept(host, new OriginConnection(origin.getNow()));
                routed.setSuccess(kept.connection());
            } else {
                routed.setFailure(connected.cause());
            }
        });
        return routed;
    }

    @Override
    public void onMalformed() {
        tunnel.recordDenied(Stage.HTTP, Denial.MALFORMED);
    }

    private Host authorize(String authority) throws DeniedException {
        Host host = Host.parseAuthority(authority);
        if (host == null) {
            throw new DeniedException(Denial.BAD_HOST, quote(authority) + " is not a valid Host");
        }
        Match match = tunnel.policy().cleartext(host, tunnel.port());
        if (match == null) {
            throw new DeniedException(Denial.NO_RULE, "no rule allows HTTP to " + host + " on port " + tunnel.port());
        }
        if (!match.effects().isEmpty()) {
            throw new DeniedException(Denial.UNSUPPORTED_RULE, "this gateway does not apply the effects of a rule");
        }
        return host;
    }

    /** After any other ending the tunnel has reset its origins already. */
    private void onActorClosed(Tunnel.Ending ending) {
        if (ending == Tunnel.Ending.CLEAN) {
            closeKept();
        }
    }

    private void closeKept() {
        if (kept != null) {
            kept.connection().close();
            kept = null;
        }
    }
}
