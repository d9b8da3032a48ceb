package io.sluice.pep.egress.intercept;

import static io.netty.buffer.ByteBufAllocator.DEFAULT;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.sluice.api.InvalidInputException;
import io.sluice.api.rule.Host;
import io.sluice.pep.proxy.tunnel.Alpn;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(20)
class InterceptorTest {
    private static final CertificateAuthority ROOT = CertificateAuthority.create("interception");
    private static final Host SHOP = Host.parseServerName("shop.test");
    private static final Host SECOND = Host.parseServerName("second.test");
    private static final Host THIRD = Host.parseServerName("third.test");

    private final Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    private final EventLoop loop = new DefaultEventLoop();
    private final ExecutorService minter = Executors.newSingleThreadExecutor();
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private volatile Instant now = start;
    private volatile CertificateAuthority ca = ROOT;
    private final Interceptor interceptor = new Interceptor(() -> ca, () -> now, new Interceptor.Limits(2, 2), minter);

    @AfterEach
    void stop() {
        interceptor.close();
        loop.shutdownGracefully(0, 0, SECONDS).syncUninterruptibly();
    }

    @Test
    @Tag("portable")
    void aLeafIsShortLivedForOneNameAndForServersOnly() throws Exception {
        Handshake handshake = greet(context(SHOP).newHandler(DEFAULT), SHOP, ROOT);
        X509Certificate leaf = (X509Certificate) handshake.chain().getFirst();

        assertThat(handshake.protocol()).isEqualTo("h2");
        assertThat(leaf.getSubjectAlternativeNames()).containsExactly(List.of(2, "shop.test"));
        assertThat(leaf.getExtendedKeyUsage()).containsExactly("1.3.6.1.5.5.7.3.1");
        assertThat(leaf.getBasicConstraints()).isNegative();
        assertThat(leaf.getNotBefore()).isEqualTo(start.minus(ofMinutes(5)));
        assertThat(leaf.getNotAfter()).isEqualTo(start.plus(ofMinutes(15)));
        // What strict verifiers insist on: names that are critical under an empty subject, and the issuer's key ID.
        assertThat(leaf.getCriticalExtensionOIDs()).contains("2.5.29.17");
        assertThat(leaf.getNonCriticalExtensionOIDs()).contains("2.5.29.35");
    }

    @Test
    void anIntermediateIsSentAlongAndNoLeafOutlivesIt() throws Exception {
        Instant expiry = start.plus(ofMinutes(3));
        ca = CertificateAuthority.of(
                ROOT.issue(spec -> spec.authority("intermediate").validBetween(start, expiry)));

        Handshake handshake = greet(context(SHOP).newHandler(DEFAULT), SHOP, ROOT);

        assertThat(handshake.chain()).hasSize(2);
        assertThat(((X509Certificate) handshake.chain().getFirst()).getNotAfter())
                .isEqualTo(expiry);
        now = expiry;
        assertThatThrownBy(() -> context(SHOP)).hasMessageContaining("CA expired");
    }

    @Test
    void concurrentMissesShareOneLeafAndTooManyNamesFailAtOnce() throws Exception {
        interceptor.bindTo(meters);
        CompletableFuture<Void> resume = pauseMinting();
        Future<SslContext> first = interceptor.contextFor(loop, SHOP);
        Future<SslContext> other = interceptor.contextFor(loop, SECOND);
        Future<SslContext> again = interceptor.contextFor(loop, SHOP);

        assertThat(interceptor.contextFor(loop, THIRD).cause()).hasMessageContaining("too many names");
        assertThat(first).isNotDone();
        resume.complete(null);

        assertThat(again.get()).isSameAs(first.get()).isSameAs(context(SHOP)).isNotSameAs(other.get());
        assertThat(meters.get("sluice.egress.leaves.minted").functionCounter().count())
                .isEqualTo(2);
        assertThat(context(THIRD)).isNotNull();
    }

    @Test
    void anAgeingLeafServesUntilItsSuccessorIsReadyButNotToItsEnd() throws Exception {
        SslContext first = context(SHOP);
        CompletableFuture<Void> resume = pauseMinting();

        now = start.plus(ofMinutes(10));
        assertThat(context(SHOP)).isSameAs(first);
        now = start.plus(ofMinutes(14));
        Future<SslContext> late = interceptor.contextFor(loop, SHOP);
        resume.complete(null);

        SslContext second = late.get();
        assertThat(second).isNotSameAs(first);
        now = now.plus(ofMinutes(10));
        assertThat(context(SHOP)).isSameAs(second);
        await().until(() -> !context(SHOP).equals(second));
    }

    @Test
    void anEvictedLeafIsFreedOnceItsLastSessionEnds() throws Exception {
        assumeTrue(OpenSsl.isAvailable());
        SslContext evicted = context(SHOP);
        SslHandler session = evicted.newHandler(DEFAULT);
        SslContext kept = context(SECOND);

        context(THIRD);

        assertThat(greet(session, SHOP, ROOT).failure()).isNull();
        await().until(() -> ReferenceCountUtil.refCnt(evicted) == 0);
        assertThat(context(SECOND)).isSameAs(kept);
        interceptor.close();
        await().until(() -> ReferenceCountUtil.refCnt(kept) == 0);
    }

    @Test
    void aLeafEvictedOnItsWayToTheCallerStillServes() throws Exception {
        context(SHOP);
        CompletableFuture<SslHandler> session = new CompletableFuture<>();

        loop.execute(() -> {
            Future<SslContext> lent = interceptor.contextFor(loop, SHOP);
            lent.addListener(done -> session.complete(lent.getNow().newHandler(DEFAULT)));
            interceptor.close();
        });

        assertThat(greet(session.get(), SHOP, ROOT).failure()).isNull();
    }

    @Test
    void closingFailsThoseWhoWait() {
        CompletableFuture<Void> resume = pauseMinting();
        Future<SslContext> waiting = interceptor.contextFor(loop, SHOP);

        interceptor.close();
        resume.complete(null);

        assertThatThrownBy(waiting::get).hasMessageContaining("stopping");
        assertThatThrownBy(() -> context(SHOP)).hasMessageContaining("stopping");
    }

    @Test
    void aSwappedBundleReplacesEveryLeaf(@TempDir Path dir) throws Exception {
        Path bundle = dir.resolve("ca.pem");
        CertificateAuthority next = CertificateAuthority.create("next");
        ROOT.credential().write(bundle);
        try (Interceptor loaded = Interceptor.load(bundle)) {
            SslContext before = loaded.contextFor(loop, SHOP).get();

            next.credential().write(bundle);

            await().until(() -> !loaded.contextFor(loop, SHOP).get().equals(before));
            SslHandler session = loaded.contextFor(loop, SHOP).get().newHandler(DEFAULT);
            assertThat(greet(session, SHOP, next).failure()).isNull();
        }
    }

    @Test
    void aBundleThatCannotSignIsNamedWithItsFault(@TempDir Path dir) {
        assertRefused(dir, ROOT.issue(spec -> spec.host("leaf.test")), "not a CA");
        assertRefused(
                dir, ROOT.issue(spec -> spec.authority("old").validBetween(Instant.EPOCH, Instant.EPOCH)), "expired");
    }

    private static void assertRefused(Path dir, Credential credential, String fault) {
        Path bundle = dir.resolve("ca.pem");
        credential.write(bundle);
        assertThatThrownBy(() -> Interceptor.load(bundle))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(bundle.toString(), fault);
    }

    private SslContext context(Host name) throws Exception {
        return interceptor.contextFor(loop, name).get();
    }

    private CompletableFuture<Void> pauseMinting() {
        CompletableFuture<Void> resume = new CompletableFuture<>();
        minter.execute(resume::join);
        return resume;
    }

    /** As a JDK client that trusts only {@code root}, and has no certificate of its own. */
    private static Handshake greet(SslHandler server, Host name, CertificateAuthority root) throws SSLException {
        SslContext client = SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .trustManager(root.credential().chain())
                .endpointIdentificationAlgorithm("HTTPS")
                .applicationProtocolConfig(Alpn.HTTP2_FIRST)
                .build();
        return Handshake.between(client.newHandler(DEFAULT, name.name(), 443), server);
    }
}
