package io.sluice.tls;

import static io.sluice.api.InvalidInputException.quote;

import java.security.cert.X509Certificate;
import org.jspecify.annotations.Nullable;

/**
 * Who is at the other end of a connection, by its verified certificate.
 *
 * @param spiffeId null if it showed no certificate, or one that names nobody
 * @param actor whether the certificate claims to be an Actor's
 */
public record Peer(@Nullable String spiffeId, boolean actor) {
    public static final Peer ANONYMOUS = new Peer(null, false);

    public static Peer of(X509Certificate leaf) {
        return new Peer(SpiffeIds.of(leaf), ActorCertificates.claimsAnActor(leaf));
    }

    /** Fit for a log or an error message. */
    @Override
    public String toString() {
        return spiffeId == null ? "a client with no SPIFFE ID" : quote(spiffeId);
    }
}
