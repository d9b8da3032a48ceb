package io.sluice.bench.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.Channel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.sluice.tls.CertificateAuthority;
import java.io.IOException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;

/** Checks that a gateway does the work that it is timed for. */
final class Parity {
    private static final String CIPHER = "TLS_AES_128_GCM_SHA256";

    private Parity() {}

    /** It must agree on the one cipher, and refuse a client with no certificate and one with another root's. */
    static void checkTls(Tunnels tunnels, Actors known) throws SSLException {
        Channel tunnel = Traffic.await(tunnels.overHttp1(known.nextOverHttp1()));
        SSLSession session = tunnel.pipeline().get(SslHandler.class).engine().getSession();
        assertThat(session.getCipherSuite()).isEqualTo(CIPHER);
        tunnel.close().awaitUninterruptibly();

        requireRefused(tunnels, Actors.trusting(SslContextBuilder.forClient()).build());
        requireRefused(tunnels, new Actors(CertificateAuthority.create("Another root"), "forged", 1).nextOverHttp1());
    }

    /** It must refuse a real Actor that nothing allows. */
    static void checkAuthorization(Tunnels tunnels, CertificateAuthority authority) {
        SslContext stranger = new Actors(authority, "strangers", 1).nextOverHttp1();
        assertThatThrownBy(() -> Traffic.await(tunnels.overHttp1(stranger))).hasMessageContaining("403");
    }

    private static void requireRefused(Tunnels tunnels, SslContext client) {
        assertThatThrownBy(() -> Traffic.await(tunnels.overHttp1(client)))
                .cause()
                .isInstanceOfAny(IOException.class, DecoderException.class);
    }
}
