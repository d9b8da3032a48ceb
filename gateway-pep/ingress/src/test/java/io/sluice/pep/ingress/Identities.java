package io.sluice.pep.ingress;

import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import java.time.Duration;
import java.util.List;

/** The certificates of one test trust domain. */
public final class Identities {
    static final String CALLER_ID = "spiffe://test/caller";
    static final String ROUTER_ID = "spiffe://test/router";

    private static final CertificateAuthority CA = CertificateAuthority.create("test root");
    private static final CertificateAuthority FOREIGN_CA = CertificateAuthority.create("foreign root");

    static final MutualTls FRONT = of("spiffe://test/ingress");
    static final MutualTls ROUTER = of(ROUTER_ID);
    static final MutualTls CALLER = of(CALLER_ID);

    private Identities() {}

    static MutualTls of(String spiffeId) {
        return issuedBy(CA, spiffeId);
    }

    public static GrpcTransport transport(String spiffeId) {
        return GrpcTransport.secure(of(spiffeId));
    }

    /** Trusts the test's root, but is not signed by it. */
    static MutualTls foreign(String spiffeId) {
        return issuedBy(FOREIGN_CA, spiffeId);
    }

    private static MutualTls issuedBy(CertificateAuthority issuer, String spiffeId) {
        return MutualTls.of(
                issuer.issueService(spiffeId, List.of("localhost", "127.0.0.1"), Duration.ofHours(1)),
                List.of(CA.credential().leaf()));
    }
}
