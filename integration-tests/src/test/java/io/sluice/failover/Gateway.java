package io.sluice.failover;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.Admission;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.PolicyClient;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.testing.Meters;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A policy client, used as a gateway uses it. */
final class Gateway implements AutoCloseable {
    private final MeterRegistry meters = new SimpleMeterRegistry();

    final PolicyClient policies;

    /** What a tunnel holds: a lease, and the news of its revocation. */
    record Tunnel(Lease lease, CompletableFuture<Revocation> cut) {
        Revocation awaitCut() {
            return cut.orTimeout(25, TimeUnit.SECONDS).join();
        }
    }

    Gateway(ClientConfig config) {
        policies = PolicyClient.connect(config, meters);
    }

    /** Opens a tunnel, which must be allowed. */
    Tunnel open(ActorIdentity actor) {
        return openAll(List.of(actor)).getFirst();
    }

    List<Tunnel> openAll(List<ActorIdentity> actors) {
        return actors.stream().map(this::start).toList().stream()
                .map(CompletableFuture::join)
                .toList();
    }

    /** The generation that a request would get, or the name of its refusal. */
    String verdict(ActorIdentity actor) {
        Admission admission = policies.acquire(actor, cause -> {}).join();
        if (admission instanceof Lease lease) {
            lease.close();
            return lease.generation().value();
        }
        return ((Refusal) admission).name();
    }

    double metric(String name) {
        return Meters.read(meters, "sluice.client." + name);
    }

    @Override
    public void close() {
        policies.close();
    }

    private CompletableFuture<Tunnel> start(ActorIdentity actor) {
        CompletableFuture<Revocation> cut = new CompletableFuture<>();
        return policies.acquire(actor, cut::complete).thenApply(admission -> {
            assertThat(admission).isInstanceOf(Lease.class);
            return new Tunnel((Lease) admission, cut);
        });
    }
}
