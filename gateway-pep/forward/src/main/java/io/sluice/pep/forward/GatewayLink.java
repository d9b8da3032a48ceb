package io.sluice.pep.forward;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_GATEWAY;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.dial.ConnectClient;
import io.sluice.pep.proxy.dial.ConnectReply;
import io.sluice.pep.proxy.dial.Dialer;
import io.sluice.pep.proxy.dial.NameLookup;
import io.sluice.pep.proxy.dial.TcpDialer;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens tunnels through the gateway, as the Actor, each on a connection of its own. Safe for any event loop. */
final class GatewayLink {
    private static final Logger log = LoggerFactory.getLogger(GatewayLink.class);

    /** The gateway uses only the port of a CONNECT, and takes the host from what passes through the tunnel. */
    private static final String ANY_HOST = "origin.invalid";

    private static final Duration CONNECT_LIMIT = Duration.ofSeconds(5);

    /** For the handshake, and again for the answer to the CONNECT. */
    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(15);

    private final HostAndPort gateway;
    private final ActorTls tls;
    private final NameLookup lookup = new SystemLookup();
    private final Dialer dialer;
    private final AtomicReference<String> lastWarning = new AtomicReference<>("");

    GatewayLink(HostAndPort gateway, ActorTls tls, Duration idleLimit) {
        this.gateway = gateway;
        this.tls = tls;
        this.dialer = new TcpDialer(CONNECT_LIMIT, idleLimit);
    }

    /** Called on {@code loop}. Fails with a {@link RefusedException}. Cancelling it stops the work at any step. */
    Future<Tunnel> open(EventLoop loop, int port) {
        SslContext context;
        try {
            context = tls.context();
        } catch (RefusedException expired) {
            return loop.newFailedFuture(explain(expired));
        }
        Future<Tunnel> dialled =
                Steps.then(loop, lookup.resolve(loop, gateway.getHost()), found -> dial(loop, found), Tunnel::reset);
        Future<Tunnel> secured = Steps.then(loop, dialled, tunnel -> secure(tunnel, context), Tunnel::reset);
        Future<Tunnel> opened = Steps.then(loop, secured, tunnel -> connect(tunnel, port), Tunnel::reset);
        return Steps.explain(loop, opened, this::explain, Tunnel::reset);
    }

    private Future<Tunnel> dial(EventLoop loop, List<InetAddress> addresses) {
        return dialer.dialAny(
                loop,
                addresses.stream()
                        .map(address -> new InetSocketAddress(address, gateway.getPort()))
                        .toList());
    }

    private Future<Tunnel> secure(Tunnel tunnel, SslContext context) {
        SslHandler handshake = context.newHandler(ByteBufAllocator.DEFAULT, gateway.getHost(), gateway.getPort());
        return tunnel.startTls(handshake, ANSWER_LIMIT);
    }

    private Future<Tunnel> connect(Tunnel tunnel, int port) {
        EventLoop loop = tunnel.eventLoop();
        HostAndPort target = HostAndPort.fromParts(ANY_HOST, port);
        Future<ConnectReply> answer = ConnectClient.send(tunnel, target, EmptyHttpHeaders.INSTANCE, ANSWER_LIMIT);
        return Steps.then(
                loop,
                Steps.explain(loop, answer, this::unanswered, late -> tunnel.reset()),
                reply -> {
                    if (!reply.isAccepted()) {
                        return loop.newFailedFuture(new RefusedException(reply.status(), reply.reason()));
                    }
                    lastWarning.set("");
                    return loop.newSucceededFuture(tunnel);
                },
                Tunnel::reset);
    }

    /** Under TLS 1.3 a client's handshake ends before its certificate is judged, so a rejection shows only here. */
    private RefusedException unanswered(Throwable failure) {
        return new RefusedException(
                BAD_GATEWAY,
                "no answer from the gateway at " + gateway + ": " + describe(failure)
                        + "; check that its --actor-ca has the root of the Actor's certificate");
    }

    /** Logs the reason too, because few clients show the body of a refused CONNECT; but not twice in a row. */
    private RefusedException explain(Throwable failure) {
        RefusedException refusal = failure instanceof RefusedException given
                ? given
                : new RefusedException(
                        BAD_GATEWAY, "cannot reach the gateway at " + gateway + ": " + describe(failure));
        String reason = describe(refusal);
        if (!reason.equals(lastWarning.getAndSet(reason))) {
            log.warn("No tunnel: {}", reason);
        }
        return refusal;
    }

    private static String describe(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    }
}
