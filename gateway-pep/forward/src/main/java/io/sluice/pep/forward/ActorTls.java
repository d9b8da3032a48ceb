package io.sluice.pep.forward;

import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;

import io.netty.handler.ssl.SslContext;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.tunnel.Alpn;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.Credential;
import io.sluice.tls.MutualTls;
import io.sluice.tls.Pem;
import io.sluice.tls.ReloadingFile;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;

/** The Actor's certificate and the gateway's roots, as their files hold them now. Safe for any thread. */
public final class ActorTls {
    private final ActorCertificates format;
    private final InstantSource clock;
    private final Supplier<Credential> credential;
    private final Supplier<List<X509Certificate>> roots;
    // Guarded by this.
    private Built built;

    /** A context serves one credential, because a session that it resumed would speak for the one that began it. */
    private record Built(Credential credential, List<X509Certificate> roots, SslContext context) {
        static Built of(Credential credential, List<X509Certificate> roots) {
            return new Built(
                    credential,
                    roots,
                    Alpn.context(MutualTls.of(credential, roots).clientContext(), Alpn.HTTP1_ONLY));
        }
    }

    /**
     * Reads both files now, and again when they change. A replacement that cannot be used is ignored, with a warning.
     *
     * @throws InvalidInputException if a file cannot be read, or the certificate has expired or is not an Actor's
     */
    public ActorTls(Path bundle, Path gatewayRoots, ActorCertificates format, InstantSource clock) {
        this.format = format;
        this.clock = clock;
        this.credential = ReloadingFile.watch(bundle, file -> read(file, format, clock));
        this.roots = ReloadingFile.watch(gatewayRoots, Pem::readCertificates);
        this.built = Built.of(credential.get(), roots.get());
    }

    public ActorIdentity actor() {
        return format.identity(credential.get().leaf());
    }

    /** Refuses an expired certificate here, since the gateway could only say so with a TLS alert. */
    synchronized SslContext context() throws RefusedException {
        Credential current = credential.get();
        if (clock.instant().isAfter(expiry(current))) {
            throw new RefusedException(
                    FORBIDDEN, "the Actor's certificate expired at " + expiry(current) + ", and has not been replaced");
        }
        if (!current.equals(built.credential()) || !roots.get().equals(built.roots())) {
            built = Built.of(current, roots.get());
        }
        return built.context();
    }

    private static Credential read(Path bundle, ActorCertificates format, InstantSource clock) {
        Credential read = Credential.read(bundle);
        try {
            format.identity(read.leaf());
        } catch (InvalidInputException e) {
            throw new InvalidInputException(bundle.toString(), "not an Actor's certificate: " + e.reason());
        }
        if (clock.instant().isAfter(expiry(read))) {
            throw new InvalidInputException(bundle.toString(), "the certificate expired at " + expiry(read));
        }
        return read;
    }

    private static Instant expiry(Credential credential) {
        return credential.leaf().getNotAfter().toInstant();
    }
}
