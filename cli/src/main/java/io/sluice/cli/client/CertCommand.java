package io.sluice.cli.client;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Uid;
import io.sluice.cli.CommandException;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.flags.ActorCertificateFlags;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice cert}: what an Actor presents to a gateway. */
@Command(
        name = "cert",
        description = "Prints a new key and certificate for an Actor, as one PEM bundle.",
        footer = {"%nExample:", "  sluice cert shop/agent --ttl 8h > agent.pem"})
public final class CertCommand extends ClientCommand {
    @Mixin
    private ActorArgument actor = new ActorArgument();

    @Option(
            names = "--ca",
            paramLabel = "FILE",
            description = "One PEM bundle: the key and certificate of the CA (default: the dev stack's).")
    private @Nullable Path authorityFile;

    @Option(names = "--ttl", paramLabel = "DURATION", description = "How long it is valid (default: 1h).")
    private Duration ttl = Duration.ofHours(1);

    @Mixin
    private ActorCertificateFlags certificates = new ActorCertificateFlags();

    @Override
    public void run() {
        CertificateAuthority authority = authority();
        try (Directory directory = openDirectory()) {
            Uid uid = new Uid(directory.require(actor.name()).getUid());
            print(authority
                    .issueActor(new ActorIdentity(actor.name(), uid), certificates.format(), ttl)
                    .toPem());
        }
    }

    private CertificateAuthority authority() {
        Path file = Optional.ofNullable(authorityFile)
                .or(() -> deployment.dev().map(DevFolder::requireRunning).map(DevFolder::authority))
                .orElseThrow(() -> CommandException.badInput("outside a dev stack, give the Actors' CA with --ca"));
        Credential credential = Credential.read(file);
        try {
            return CertificateAuthority.of(credential);
        } catch (InvalidInputException e) {
            throw e.within(file.toString());
        }
    }
}
