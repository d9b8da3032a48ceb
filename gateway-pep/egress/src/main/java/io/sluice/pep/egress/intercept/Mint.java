package io.sluice.pep.egress.intercept;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.sluice.api.rule.Host;
import io.sluice.pep.proxy.tunnel.Alpn;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import io.sluice.tls.MutualTls;
import io.sluice.tls.Validity;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import javax.net.ssl.SSLException;

/**
 * Makes leaves. Confined to the minting thread.
 *
 * <p>Leaves of the same quarter of an hour share a key, since making one costs as much as signing. That exposes nothing
 * more: the key never leaves this process, which also holds the CA's.
 */
final class Mint {
    private static final Duration LIFETIME = Duration.ofMinutes(15);
    private static final Duration BACKDATING = Duration.ofMinutes(5);

    /** Only TLS 1.2 clients without tickets need these, and the default is 20,480 for each name. */
    private static final int SESSIONS_PER_LEAF = 8;

    private KeyPair keys = CertificateAuthority.newKeyPair();
    private Instant keysExpire;

    Mint(Instant now) {
        keysExpire = now.plus(LIFETIME);
    }

    /** When the first certificate of the CA's chain expires. */
    static Instant expiry(CertificateAuthority ca) {
        return Instant.ofEpochMilli(Validity.of(ca.credential().chain()).untilMillis());
    }

    Leaf leaf(CertificateAuthority ca, Host name, Instant now) throws SSLException {
        Instant caExpiry = expiry(ca);
        if (!now.isBefore(caExpiry)) {
            throw new SSLException("the interception CA expired at " + caExpiry);
        }
        if (!now.isBefore(keysExpire)) {
            keys = CertificateAuthority.newKeyPair();
            keysExpire = now.plus(LIFETIME);
        }
        // A certificate's dates are whole seconds.
        Instant start = now.truncatedTo(ChronoUnit.SECONDS);
        Instant end = start.plus(LIFETIME).isBefore(caExpiry) ? start.plus(LIFETIME) : caExpiry;
        Credential credential =
                ca.issue(keys, spec -> spec.host(name.name()).serverOnly().validBetween(start.minus(BACKDATING), end));
        // With no roots: by default Netty would copy all the system's into each context.
        SslContext context = MutualTls.of(credential, List.of())
                .busyServerContext()
                .clientAuth(ClientAuth.NONE)
                .applicationProtocolConfig(Alpn.HTTP2_FIRST)
                .sessionCacheSize(SESSIONS_PER_LEAF)
                .sessionTimeout(LIFETIME.toSeconds())
                .build();
        Duration life = Duration.between(start, end);
        return new Leaf(context, end.minus(life.dividedBy(3)), end.minus(life.dividedBy(15)));
    }
}
