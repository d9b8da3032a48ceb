package io.sluice.cli.flags;

import io.sluice.tls.ActorCertificates;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How Actors are written into certificates, where that differs from Substrate's defaults. */
public final class ActorCertificateFlags {
    @Option(
            names = "--trust-domain",
            paramLabel = "NAME",
            defaultValue = "${env:SLUICE_TRUST_DOMAIN}",
            description = "The trust domain of Actors' certificates (default: substrate-actor.local).")
    private @Nullable String trustDomain;

    @Option(
            names = "--identity-oid",
            paramLabel = "OID",
            defaultValue = "${env:SLUICE_IDENTITY_OID}",
            description = "The certificate extension that holds an Actor's UID (default: Substrate's).")
    private @Nullable String extensionOid;

    public ActorCertificates format() {
        return new ActorCertificates(
                Objects.requireNonNullElse(trustDomain, ActorCertificates.DEFAULT.trustDomain()),
                Objects.requireNonNullElse(extensionOid, ActorCertificates.DEFAULT.extensionOid()));
    }
}
