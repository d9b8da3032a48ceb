package io.sluice.bench.pipeline;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.Unpooled;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.sluice.api.name.ActorIdentity;
import io.sluice.bench.egress.Actors;
import io.sluice.bench.egress.Tunnels;
import io.sluice.bench.load.Sockets;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.CertificateAuthority;
import java.time.Duration;
import java.util.List;

/** Opens tunnels that stay silent until they are revoked, each on a connection of its own. Safe for any thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Whatever fails, the wait for the origin's answer fails too.
final class HeldTunnels implements AutoCloseable {
    private final Sockets sockets = new Sockets();
    private final CertificateAuthority authority;
    private final Tunnels tunnels;
    private final byte[] request;

    HeldTunnels(Deployment sluice, Role gateway) {
        authority = sluice.pki().authority();
        tunnels = new Tunnels(sockets, gateway.address(), sluice.origin().address());
        request = ("GET / HTTP/1.1\r\nHost: " + sluice.origin().address() + "\r\n\r\n").getBytes(US_ASCII);
    }

    /** Issues an Actor's certificate, which takes longer than the handshake. */
    SslContext certify(ActorIdentity actor) {
        return Actors.context(
                authority.issueActor(actor, ActorCertificates.DEFAULT, Duration.ofDays(1)),
                ApplicationProtocolNames.HTTP_1_1);
    }

    /** Returns once every one is open. */
    List<HeldTunnel> open(List<ActorIdentity> owners) {
        return owners.parallelStream()
                .map(owner -> {
                    HeldTunnel tunnel = start(certify(owner));
                    tunnel.awaitOpen();
                    return tunnel;
                })
                .toList();
    }

    /** Returns at once. */
    HeldTunnel start(SslContext owner) {
        HeldTunnel held = new HeldTunnel();
        tunnels.overHttp1(owner)
                .thenAccept(tunnel -> tunnel.pipeline().addLast(held).writeAndFlush(Unpooled.wrappedBuffer(request)))
                .exceptionally(failure -> {
                    held.fail(failure);
                    return null;
                });
        return held;
    }

    @Override
    public void close() {
        sockets.close();
    }
}
