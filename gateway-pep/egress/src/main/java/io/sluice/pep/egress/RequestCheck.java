package io.sluice.pep.egress;

import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpScheme;
import io.sluice.api.InvalidInputException;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.api.rule.Host;
import io.sluice.api.rule.Match;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.http.HttpForwarder;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.http.Route;
import io.sluice.pep.proxy.http.Router;
import org.jspecify.annotations.Nullable;

/** Decides every HTTP request in a tunnel by its Host. Confined to the tunnel's event loop. */
final class RequestCheck implements Router {
    private final ActorTunnel tunnel;
    private final ActorOrigins origins;

    /** The name for which TLS was intercepted, or null on cleartext. */
    private final @Nullable Host serverName;

    private RequestCheck(ActorTunnel tunnel, @Nullable Host serverName) {
        this.tunnel = tunnel;
        this.origins = tunnel.httpOrigins();
        this.serverName = serverName;
    }

    static void startCleartext(ActorTunnel tunnel) {
        if (tunnel.actorSide().isOpen()) {
            HttpForwarder.serveCleartext(
                    tunnel.actorSide(),
                    new RequestCheck(tunnel, null),
                    tunnel.gateway().timeouts().nextRequest());
        }
    }

    static void startIntercepted(ActorTunnel tunnel, Host serverName) {
        if (tunnel.actorSide().isOpen()) {
            HttpForwarder.serveAgreed(
                    tunnel.actorSide(),
                    new RequestCheck(tunnel, serverName),
                    tunnel.gateway().timeouts().nextRequest());
        }
    }

    @Override
    public Route route(HttpRequest head, String authority, boolean http2) throws DeniedException {
        Host host = Host.parseAuthority(authority);
        Subject asked = tunnel.subject().to(host);
        try {
            if (host == null) {
                throw new DeniedException(
                        Denial.BAD_HOST, InvalidInputException.quote(authority) + " is not a valid Host");
            }
            Match match = authorize(host);
            HttpScheme scheme = serverName == null ? HttpScheme.HTTP : HttpScheme.HTTPS;
            return new AllowedRequest(
                    tunnel,
                    origins,
                    new Destination(host, tunnel.port(), scheme, http2),
                    asked.by(match),
                    new HeaderEffects(head, match.effects()));
        } catch (DeniedException denial) {
            throw tunnel.recordDenied(Stage.HTTP, asked, denial);
        }
    }

    @Override
    public void onMalformed(RefusedException refusal) {
        tunnel.gateway().ledger().denied(Stage.HTTP, tunnel.subject(), Denial.MALFORMED, refusal.getMessage());
    }

    @Override
    public void onStreamOpened() throws DeniedException {
        try {
            tunnel.gateway().streams().take(tunnel.actor());
        } catch (DeniedException denial) {
            throw tunnel.recordDenied(Stage.HTTP, tunnel.subject(), denial);
        }
    }

    @Override
    public void onStreamClosed() {
        tunnel.gateway().streams().giveBack(tunnel.actor());
    }

    private Match authorize(Host host) throws DeniedException {
        CompiledPolicy policy = tunnel.policy();
        int port = tunnel.port();
        Match match = serverName == null ? policy.cleartext(host, port) : policy.intercepted(serverName, host, port);
        if (match == null) {
            String protocol = serverName == null ? "HTTP" : "HTTPS";
            throw new DeniedException(
                    Denial.NO_RULE, "no rule allows " + protocol + " to " + host + " on port " + port);
        }
        return match;
    }
}
