package io.sluice.pep.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorIdentity;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** One call to {@code acquire}, and all that its caller has been told. */
record Request(CompletableFuture<Admission> future, List<Revocation> revocations) {
    static Request to(PolicySource source, ActorIdentity actor) {
        List<Revocation> revocations = new CopyOnWriteArrayList<>();
        return new Request(source.acquire(actor, revocations::add), revocations);
    }

    /** Null while the request is waiting. */
    Admission answer() {
        return future.getNow(null);
    }

    Request answered() {
        assertThat(future).succeedsWithin(20, TimeUnit.SECONDS);
        return this;
    }

    Lease lease() {
        assertThat(answer()).isInstanceOf(Lease.class);
        return (Lease) answer();
    }

    String generation() {
        return lease().generation().value();
    }
}
