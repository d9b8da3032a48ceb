package io.sluice.pep.egress.intercept;

import static io.netty.buffer.ByteBufAllocator.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.sluice.api.rule.Host;
import io.sluice.pep.proxy.tunnel.Alpn;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import io.sluice.tls.MutualTls;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIMatcher;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.StandardConstants;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The origins here use the JDK's TLS, whichever the gateway uses. */
@Tag("portable")
class OriginTlsTest {
    private static final CertificateAuthority CA = CertificateAuthority.create("origins");
    private static final OriginTls TLS = OriginTls.trusting(CA.credential().chain());
    private static final Credential ORIGIN = CA.issue(spec -> spec.host("shop.test")
            .host("*.cdn.test")
            .host("short")
            .host("192.0.2.1")
            .host("2001:db8::1"));

    @ParameterizedTest
    @CsvSource({"shop.test, shop.test", "a.cdn.test, a.cdn.test", "short, short", "192.0.2.1,", "[2001:db8::1],"})
    void aListedHostIsAcceptedAndOnlyANameIsSentAsSni(String host, String sni) throws SSLException {
        SslHandler origin = origin(ORIGIN).build().newHandler(DEFAULT);
        List<String> names = new ArrayList<>();
        SSLParameters parameters = origin.engine().getSSLParameters();
        parameters.setSNIMatchers(List.of(new SNIMatcher(StandardConstants.SNI_HOST_NAME) {
            @Override
            public boolean matches(SNIServerName name) {
                names.add(((SNIHostName) name).getAsciiName());
                return true;
            }
        }));
        origin.engine().setSSLParameters(parameters);

        assertThat(Handshake.between(client(TLS, host), origin).failure()).isNull();
        assertThat(names).isEqualTo(sni == null ? List.of() : List.of(sni));
    }

    @ParameterizedTest
    @ValueSource(strings = {"other.test", "cdn.test", "a.b.cdn.test", "other", "192.0.2.2"})
    void aCertificateForAnotherHostIsRefused(String host) throws SSLException {
        assertThat(reach(TLS, host, ORIGIN).failure())
                .hasRootCauseInstanceOf(CertificateException.class)
                .hasStackTraceContaining("No subject alternative");
    }

    @Test
    void anExpiredCertificateIsRefused() throws SSLException {
        Instant past = Instant.now().minusSeconds(60);
        Credential expired = CA.issue(spec -> spec.host("shop.test").validBetween(past.minusSeconds(1), past));

        assertThat(reach(TLS, "shop.test", expired).failure())
                .hasRootCauseInstanceOf(CertificateExpiredException.class);
    }

    @Test
    void anUnknownRootIsRefused() throws SSLException {
        assertThat(reach(OriginTls.trusting(List.of()), "shop.test", ORIGIN).failure())
                .hasStackTraceContaining("unable to find valid certification path");
    }

    @Test
    void anEd25519RootServesLikeAnyOther() throws SSLException, NoSuchAlgorithmException {
        CertificateAuthority root = CertificateAuthority.create(
                "ed25519", KeyPairGenerator.getInstance("Ed25519").generateKeyPair());
        OriginTls tls = OriginTls.trusting(root.credential().chain());
        Credential leaf = root.issue(spec -> spec.host("shop.test"));

        assertThat(reach(tls, "shop.test", leaf).failure()).isNull();
        assertThat(reach(tls, "other.test", leaf).failure()).hasStackTraceContaining("No subject alternative");
    }

    @Test
    void http2IsOfferedOnlyOnRequest() throws SSLException {
        SslContext origin =
                origin(ORIGIN).applicationProtocolConfig(Alpn.HTTP2_FIRST).build();
        SslHandler offering = TLS.newHandler(DEFAULT, Host.parseAuthority("shop.test"), 443, true);

        assertThat(Handshake.between(offering, origin.newHandler(DEFAULT)).protocol())
                .isEqualTo("h2");
        assertThat(Handshake.between(client(TLS, "shop.test"), origin.newHandler(DEFAULT))
                        .protocol())
                .isEqualTo("http/1.1");
    }

    @Test
    void nothingOlderThanTls12IsOffered() {
        SslHandler client = client(TLS, "shop.test");
        EmbeddedChannel channel = new EmbeddedChannel(client);

        // BoringSSL's engine lists this pseudo-protocol whatever it is told.
        assertThat(client.engine().getEnabledProtocols()).isSubsetOf("TLSv1.3", "TLSv1.2", "SSLv2Hello");
        var _ = channel.pipeline().removeFirst();
        channel.releaseOutbound();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void noSessionIsResumed(String version) throws Exception {
        SslContext origin = origin(ORIGIN).protocols(version).build();
        int certificateBytes = ORIGIN.leaf().getEncoded().length;

        Handshake first = Handshake.between(client(TLS, "shop.test"), origin.newHandler(DEFAULT));
        Handshake second = Handshake.between(client(TLS, "shop.test"), origin.newHandler(DEFAULT));

        assertThat(second.failure()).isNull();
        assertThat(second.bytesFromServer())
                .as("a resumed handshake would leave the certificate out")
                .isGreaterThan(first.bytesFromServer() - certificateBytes / 2);
    }

    private static Handshake reach(OriginTls tls, String host, Credential origin) throws SSLException {
        return Handshake.between(client(tls, host), origin(origin).build().newHandler(DEFAULT));
    }

    private static SslHandler client(OriginTls tls, String host) {
        return tls.newHandler(DEFAULT, Host.parseAuthority(host), 443, false);
    }

    private static SslContextBuilder origin(Credential credential) {
        return MutualTls.of(credential, List.of())
                .serverContext()
                .clientAuth(ClientAuth.NONE)
                .sslProvider(SslProvider.JDK);
    }
}
