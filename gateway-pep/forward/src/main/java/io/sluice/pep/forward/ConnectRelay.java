package io.sluice.pep.forward;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.listener.ConnectRequest;
import io.sluice.pep.proxy.tunnel.Relay;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers a client's CONNECT as the gateway answers ours, and joins the two once the client speaks. Confined to the
 * client's event loop.
 *
 * <p>The gateway closes a tunnel that is silent for a second, and a client may need longer, to load its TLS library for
 * one. So a tunnel that is not used promptly is given back, and another is opened for the client's first bytes.
 */
final class ConnectRelay extends ChannelInboundHandlerAdapter {
    /** Leaves the rest of the gateway's second for the round trip. */
    private static final Duration PROMPTLY = Duration.ofMillis(250);

    private final ConnectRequest request;
    private final Tunnel client;
    private final GatewayLink gateway;
    private final Duration silenceLimit;
    private @Nullable Tunnel unused;

    private ConnectRelay(ConnectRequest request, GatewayLink gateway, Duration silenceLimit) {
        this.request = request;
        this.client = request.tunnel();
        this.gateway = gateway;
        this.silenceLimit = silenceLimit;
    }

    static void start(ConnectRequest request, GatewayLink gateway, Duration silenceLimit) {
        ConnectRelay relay = new ConnectRelay(request, gateway, silenceLimit);
        relay.open(relay::onAccepted, request::refuse);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object firstBytes) {
        Tunnel tunnel = unused;
        unused = null;
        // Passed on with no stage attached, so that the client's tunnel holds the bytes for the relay.
        client.detach();
        ctx.fireChannelRead(firstBytes);
        if (tunnel == null) {
            // The client has had its 200, so a reset is the only refusal left.
            open(opened -> Relay.between(client, opened), refusal -> client.reset());
        } else {
            Relay.between(client, tunnel);
        }
    }

    private void open(Consumer<Tunnel> onOpened, Consumer<RefusedException> onRefused) {
        Future<Tunnel> opening = gateway.open(client.eventLoop(), request.port());
        client.onClosed(ending -> opening.cancel(false));
        opening.addListener(outcome -> {
            if (outcome.isSuccess()) {
                onOpened.accept(opening.getNow());
            } else if (outcome.cause() instanceof RefusedException refusal) {
                onRefused.accept(refusal);
            }
        });
    }

    private void onAccepted(Tunnel tunnel) {
        unused = tunnel;
        request.accept();
        client.attach(this);
        client.setDeadline(PROMPTLY, () -> {
            giveBack();
            client.setDeadline(silenceLimit, client::finish);
        });
        client.onClosed(ending -> giveBack());
        tunnel.onClosed(ending -> {
            if (tunnel.equals(unused)) {
                client.reset();
            }
        });
    }

    private void giveBack() {
        Tunnel tunnel = unused;
        unused = null;
        if (tunnel != null) {
            tunnel.finish();
        }
    }
}
