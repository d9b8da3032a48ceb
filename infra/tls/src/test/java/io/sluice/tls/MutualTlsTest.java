package io.sluice.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.ReferenceCountUtil;
import io.sluice.api.InvalidInputException;
import io.sluice.tls.RootsTrustManager.Roots;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyPairGenerator;
import java.security.cert.Certificate;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MutualTlsTest {
    private static final CertificateAuthority CA = CertificateAuthority.create("one");
    private static final CertificateAuthority OTHER_CA = CertificateAuthority.create("other");

    @TempDir
    Path dir;

    @ParameterizedTest
    @EnumSource(names = {"JDK", "OPENSSL"})
    void aServerAcceptsOnlyCurrentCertificatesFromItsRoots(SslProvider provider) throws Exception {
        CertificateAuthority ed25519 = ed25519Root();
        SslContext server = MutualTls.of(
                        service(CA),
                        List.of(CA.credential().leaf(), ed25519.credential().leaf()))
                .serverContext()
                .sslProvider(provider)
                .build();
        Instant past = Instant.now().minusSeconds(60);

        assertThat(handshake(server, service(CA), "localhost")).isPresent();
        assertThat(handshake(server, service(ed25519), "localhost")).isPresent();
        assertThat(handshake(server, service(OTHER_CA), "localhost")).isEmpty();
        assertThat(handshake(server, service(CA), "elsewhere.test")).isEmpty();
        assertThat(handshake(
                        server,
                        CA.issue(spec -> spec.host("a.test").validBetween(past.minusSeconds(1), past)),
                        "localhost"))
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "OPENSSL_REFCNT"})
    void swappedFilesApplyToNewConnections(SslProvider provider) throws Exception {
        Path bundle = dir.resolve("bundle.pem");
        Path roots = dir.resolve("roots.pem");
        Credential first = service(CA);
        Credential second = service(CA);
        Credential oldClient = service(CA);
        Credential newClient = service(OTHER_CA);
        first.write(bundle);
        Pem.writeCertificates(roots, CA.credential().chain());
        SslContext server = MutualTls.load(bundle, roots)
                .busyServerContext()
                .sslProvider(provider)
                .build();
        assertThat(handshake(server, oldClient, "localhost")).contains(first.leaf());

        second.write(bundle);
        Pem.writeCertificates(roots, OTHER_CA.credential().chain());

        await().until(() -> handshake(server, newClient, "localhost").equals(Optional.of(second.leaf())));
        assertThat(handshake(server, oldClient, "localhost"))
                .as("a chain that the old roots verified")
                .isEmpty();
        ReferenceCountUtil.release(server);
    }

    @Test
    void aChainThatWasVerifiedIsStillRefusedOutsideItsDates() throws Exception {
        Roots roots = new Roots(CA.credential().chain());
        X509Certificate[] chain = {service(CA).leaf()};
        long from = chain[0].getNotBefore().toInstant().toEpochMilli();
        long until = chain[0].getNotAfter().toInstant().toEpochMilli();

        roots.verifyClient(chain, "EC", until);

        assertThatThrownBy(() -> roots.verifyClient(chain, "EC", until + 1))
                .isInstanceOf(CertificateExpiredException.class);
        assertThatThrownBy(() -> roots.verifyClient(chain, "EC", from - 1))
                .isInstanceOf(CertificateNotYetValidException.class);
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "OPENSSL"})
    void aClientVerifiesAServerUnderAnEd25519Root(SslProvider provider) throws Exception {
        CertificateAuthority ed25519 = ed25519Root();
        SslContext client = MutualTls.of(service(CA), ed25519.credential().chain())
                .clientContext()
                .sslProvider(provider)
                .build();
        Instant past = Instant.now().minusSeconds(60);
        Credential expired = ed25519.issue(spec -> spec.host("localhost").validBetween(past.minusSeconds(1), past));

        assertThat(handshake(serving(service(ed25519)), client, "localhost")).isPresent();
        assertThat(handshake(serving(service(ed25519)), client, "elsewhere.test"))
                .isEmpty();
        assertThat(handshake(serving(service(ed25519Root())), client, "localhost"))
                .isEmpty();
        assertThat(handshake(serving(expired), client, "localhost")).isEmpty();
    }

    @Test
    void aBundleSavedOnWindowsReadsLikeAnyOther() throws Exception {
        Credential credential = service(CA);
        Path bundle = Files.writeString(
                dir.resolve("b.pem"), "\uFEFF" + credential.toPem().replace("\n", "\r\n"));

        assertThat(Credential.read(bundle).chain()).isEqualTo(credential.chain());
    }

    @Test
    void aBadBundleIsNamedWithItsFault() throws Exception {
        Path mismatched = dir.resolve("mismatched.pem");
        new Credential(service(CA).key(), service(CA).chain()).write(mismatched);
        Path keyless = dir.resolve("keyless.pem");
        Pem.writeCertificates(keyless, service(CA).chain());

        assertFault(mismatched, "not that of the first certificate");
        assertFault(keyless, "one unencrypted private key");
        assertFault(Files.writeString(dir.resolve("text.pem"), "hello"), "no PEM certificate");
        assertFault(dir.resolve("absent.pem"), "no such file");
    }

    @Test
    void onlyItsOwnerCanReadAWrittenKey() throws Exception {
        service(CA).write(dir.resolve("key.pem"));

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(dir.resolve("key.pem"))))
                .isEqualTo("rw-------");
    }

    private static void assertFault(Path bundle, String fault) {
        assertThatThrownBy(() -> Credential.read(bundle))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(bundle.toString(), fault);
    }

    private static Credential service(CertificateAuthority ca) {
        return ca.issueService("spiffe://a.test/service", List.of("localhost"), Duration.ofHours(1));
    }

    private static CertificateAuthority ed25519Root() throws Exception {
        return CertificateAuthority.create(
                "ed25519", KeyPairGenerator.getInstance("Ed25519").generateKeyPair());
    }

    private static SslContext serving(Credential credential) throws SSLException {
        return MutualTls.of(credential, CA.credential().chain()).serverContext().build();
    }

    private static Optional<Certificate> handshake(SslContext serverContext, Credential credential, String host)
            throws SSLException {
        SslContext clientContext = MutualTls.of(credential, CA.credential().chain())
                .clientContext()
                .sslProvider(SslProvider.JDK)
                .build();
        return handshake(serverContext, clientContext, host);
    }

    /** The certificate that the server showed, if both sides accepted the other. */
    private static Optional<Certificate> handshake(SslContext serverContext, SslContext clientContext, String host)
            throws SSLException {
        EmbeddedChannel server = new EmbeddedChannel();
        EmbeddedChannel client = new EmbeddedChannel();
        SslHandler serverSide = serverContext.newHandler(server.alloc());
        SslHandler clientSide = clientContext.newHandler(client.alloc(), host, 443);
        server.pipeline().addLast(serverSide);
        client.pipeline().addLast(clientSide);
        for (int flight = 0; flight < 4; flight++) {
            deliver(client, server);
            deliver(server, client);
        }
        boolean accepted = serverSide.handshakeFuture().isSuccess()
                && clientSide.handshakeFuture().isSuccess();
        Optional<Certificate> shown =
                accepted ? Optional.of(clientSide.engine().getSession().getPeerCertificates()[0]) : Optional.empty();
        if (server.isOpen()) {
            server.pipeline().remove(serverSide);
        }
        server.releaseOutbound();
        client.releaseOutbound();
        return shown;
    }

    private static void deliver(EmbeddedChannel from, EmbeddedChannel to) {
        for (Object bytes = from.readOutbound(); bytes != null; bytes = from.readOutbound()) {
            to.pipeline().fireChannelRead(bytes);
        }
        to.pipeline().fireChannelReadComplete();
    }
}
