package io.sluice.pep.egress;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.pep.client.Admission;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.PolicySource;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Gives every Actor the same answer, which the test can change, delay or revoke. */
final class FakePolicies implements PolicySource {
    final List<ActorIdentity> askedAbout = new CopyOnWriteArrayList<>();

    /** Leases that the gateway has not closed, revoked ones too. */
    final Set<FakeLease> held = ConcurrentHashMap.newKeySet();

    private final List<FakeLease> untold = new ArrayList<>();
    private CompiledPolicy policy;
    private int generations = 1;
    private Refusal refusal = Refusal.NO_POLICY;
    private CompletableFuture<Void> answering = CompletableFuture.completedFuture(null);

    synchronized void grant(String rules) {
        policy = RuleNotation.compile(rules);
    }

    synchronized void grant(CompiledPolicy compiled) {
        policy = compiled;
    }

    /** The generation of the leases given out now. */
    synchronized Generation generation() {
        return new Generation("g" + generations);
    }

    /** Leases that are already out keep their generation, and stay valid. */
    synchronized void nextGeneration() {
        generations++;
    }

    synchronized void refuse(Refusal answer) {
        policy = null;
        refusal = answer;
    }

    /** Answers wait until the returned future is completed. */
    synchronized CompletableFuture<Void> delayAnswers() {
        answering = new CompletableFuture<>();
        return answering;
    }

    /** Ends the leases without telling their holders, as in the instant before the callbacks run. */
    synchronized void invalidate() {
        invalidate(lease -> true);
    }

    private void invalidate(Predicate<Lease> which) {
        for (FakeLease lease : held) {
            if (lease.valid && which.test(lease)) {
                lease.valid = false;
                untold.add(lease);
            }
        }
    }

    synchronized void revoke(Revocation cause) {
        revoke(cause, lease -> true);
    }

    synchronized void revoke(Revocation cause, Predicate<Lease> which) {
        invalidate(which);
        untold.forEach(lease -> lease.onRevoked.accept(cause));
        untold.clear();
    }

    @Override
    public synchronized CompletableFuture<Admission> acquire(ActorIdentity actor, Consumer<Revocation> onRevoked) {
        Admission admission = policy == null ? refusal : new FakeLease(actor, policy, onRevoked);
        if (admission instanceof FakeLease lease) {
            held.add(lease);
        }
        askedAbout.add(actor);
        return answering.thenApply(ready -> admission);
    }

    final class FakeLease implements Lease {
        private final ActorIdentity actor;
        private final CompiledPolicy granted;
        private final Consumer<Revocation> onRevoked;
        private final Generation generation = FakePolicies.this.generation();
        private volatile boolean valid = true;

        FakeLease(ActorIdentity actor, CompiledPolicy granted, Consumer<Revocation> onRevoked) {
            this.actor = actor;
            this.granted = granted;
            this.onRevoked = onRevoked;
        }

        @Override
        public ActorIdentity actor() {
            return actor;
        }

        @Override
        public Generation generation() {
            return generation;
        }

        @Override
        public CompiledPolicy policy() {
            return granted;
        }

        @Override
        public boolean isValid() {
            return valid;
        }

        @Override
        public void close() {
            valid = false;
            held.remove(this);
        }
    }
}
