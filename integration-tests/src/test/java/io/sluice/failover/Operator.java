package io.sluice.failover;

import io.sluice.api.name.ActorIdentity;
import io.sluice.harness.Outcome;
import io.sluice.pep.client.control.ControlServer;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.AllowList;
import io.sluice.tls.Credential;
import io.sluice.tls.Pem;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Runs the real {@code sluice hold} against gateways' control ports. */
final class Operator {
    private static final String ID = "spiffe://test/operator";
    private static final Duration TTL = Duration.ofHours(1);

    private final Site site;
    private final Path roots;
    private final Path bundle;

    Operator(Site site, Path dir) {
        this.site = site;
        this.roots = dir.resolve("ca.pem");
        this.bundle = dir.resolve("caller.pem");
        Pem.writeCertificates(roots, Site.CA.credential().chain());
    }

    /** Returns the address of a port that only this operator may use. */
    String openControlPort(Gateway gateway) {
        ControlServer server = site.own(ControlServer.start(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                Site.TLS,
                AllowList.of(List.of(ID)),
                gateway.policies));
        return "127.0.0.1:" + server.address().getPort();
    }

    Outcome hold(String... arguments) {
        return run(Site.CA.issueService(ID, List.of(), TTL), arguments);
    }

    Outcome holdAsStranger(String... arguments) {
        return run(Site.CA.issueService("spiffe://test/stranger", List.of(), TTL), arguments);
    }

    Outcome holdAsActor(ActorIdentity actor, String... arguments) {
        return run(Site.CA.issueActor(actor, ActorCertificates.DEFAULT, TTL), arguments);
    }

    private Outcome run(Credential caller, String... arguments) {
        caller.write(bundle);
        return Outcome.of(
                Stream.concat(Stream.of("hold", "--tls-cert=" + bundle, "--tls-ca=" + roots), Stream.of(arguments))
                        .toList());
    }
}
