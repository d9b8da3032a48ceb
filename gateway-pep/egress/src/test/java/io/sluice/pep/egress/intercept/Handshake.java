package io.sluice.pep.egress.intercept;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import java.security.cert.Certificate;
import java.util.List;
import javax.net.ssl.SSLPeerUnverifiedException;

/**
 * How a real handshake between two handlers went, as the client saw it.
 *
 * @param failure null if it succeeded
 */
record Handshake(Throwable failure, String protocol, List<Certificate> chain, int bytesFromServer) {
    static Handshake between(SslHandler client, SslHandler server) throws SSLPeerUnverifiedException {
        EmbeddedChannel serverSide = new EmbeddedChannel(server);
        EmbeddedChannel clientSide = new EmbeddedChannel(client);
        int received = 0;
        // One round more than a handshake needs, so that session tickets arrive too.
        for (int round = 0; round < 4; round++) {
            deliver(clientSide, serverSide);
            received += deliver(serverSide, clientSide);
        }
        Handshake result = client.handshakeFuture().isSuccess()
                ? new Handshake(
                        null,
                        client.applicationProtocol(),
                        List.of(client.engine().getSession().getPeerCertificates()),
                        received)
                : new Handshake(
                        requireNonNull(client.handshakeFuture().cause(), "unfinished"), null, List.of(), received);
        for (EmbeddedChannel side : List.of(clientSide, serverSide)) {
            var _ = side.pipeline().close();
            side.runPendingTasks();
            side.releaseOutbound();
        }
        return result;
    }

    private static int deliver(EmbeddedChannel from, EmbeddedChannel to) {
        int count = 0;
        for (ByteBuf bytes = from.readOutbound(); bytes != null; bytes = from.readOutbound()) {
            count += bytes.readableBytes();
            to.pipeline().fireChannelRead(bytes);
        }
        to.pipeline().fireChannelReadComplete();
        return count;
    }
}
