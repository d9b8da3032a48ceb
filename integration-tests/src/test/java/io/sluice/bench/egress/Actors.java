package io.sluice.bench.egress;

import com.google.common.net.HostAndPort;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.OpenSslContextOption;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.sluice.api.name.ActorName;
import io.sluice.api.rule.RuleKind;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.events.Mutation;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import io.sluice.tls.MutualTls;
import io.sluice.tls.SpiffeIds;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.net.ssl.SSLException;

/** Actors who take turns, each with its own certificate and its own policy. Safe for any thread. */
public final class Actors {
    private final List<ScriptedActor> actors;
    private final List<Credential> credentials;
    private final List<SslContext> http1;
    private final AtomicInteger turn = new AtomicInteger();

    Actors(CertificateAuthority authority, String atespace, int count) {
        actors = IntStream.range(0, count)
                .mapToObj(i -> new ScriptedActor(new ActorName(atespace, "actor-" + i)))
                .toList();
        credentials = actors.parallelStream()
                .map(actor -> authority.issueActor(actor.identity(), ActorCertificates.DEFAULT, Duration.ofDays(1)))
                .toList();
        http1 = credentials.stream()
                .map(credential -> context(credential, ApplicationProtocolNames.HTTP_1_1))
                .toList();
    }

    int count() {
        return actors.size();
    }

    List<String> spiffeIds() {
        return credentials.stream().map(each -> SpiffeIds.of(each.leaf())).toList();
    }

    /** The mutations that start them, allowed to reach {@code origin}. */
    List<Mutation> run(RuleKind kind, HostAndPort origin, int rules) {
        return IntStream.range(0, count())
                .mapToObj(i -> actors.get(i)
                        .runWith(Policies.endingWith(kind, origin.getHost(), origin.getPort(), rules, "a" + i)))
                .toList();
    }

    SslContext nextOverHttp1() {
        return http1.get(next());
    }

    SslContext nextOverHttp2() {
        return context(credentials.get(next()), ApplicationProtocolNames.HTTP_2);
    }

    /**
     * The load verifies no server, since that would take more of the cores than the gateway does. It offers one group,
     * so every gateway does the same key exchange.
     */
    static SslContextBuilder trusting(SslContextBuilder client) {
        return client.trustManager(InsecureTrustManagerFactory.INSTANCE)
                .endpointIdentificationAlgorithm(null)
                .option(OpenSslContextOption.GROUPS, new String[] {"X25519"})
                .protocols("TLSv1.3");
    }

    private int next() {
        return turn.getAndIncrement() % count();
    }

    public static SslContext context(Credential credential, String protocol) {
        try {
            return trusting(MutualTls.of(credential, credential.chain()).busyClientContext())
                    .applicationProtocolConfig(new ApplicationProtocolConfig(
                            ApplicationProtocolConfig.Protocol.ALPN,
                            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                            protocol))
                    .build();
        } catch (SSLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
