package io.sluice.standin;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpRequest;
import java.net.InetSocketAddress;

/** The worker's reverse proxy, port 443 in Substrate: each request names its Actor and the Actor's port. */
final class ProxyPort implements Exchange.Opener {
    private final Tenants tenants;

    ProxyPort(Tenants tenants) {
        this.tenants = tenants;
    }

    @Override
    public Exchange open(Channel front, HttpRequest request) throws Refusal {
        int port = Messages.port(request.headers().get(Messages.TARGET_PORT, "80"));
        Tenants.Visit visit = tenants.admit(front, request);
        InetSocketAddress server = visit.server(port);
        if (server == null) {
            return new Greeting(front, visit.actor(), request.method(), visit::end);
        }
        request.headers().remove(Messages.TARGET_ACTOR).remove(Messages.TARGET_PORT);
        return Forwarding.start(front, request, server, visit);
    }
}
