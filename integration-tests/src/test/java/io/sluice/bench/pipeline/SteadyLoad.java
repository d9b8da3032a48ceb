package io.sluice.bench.pipeline;

import io.netty.handler.ssl.SslContext;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.bench.load.Latencies;
import io.sluice.bench.load.Pace;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.events.ActorState;
import io.sluice.events.Mutation;
import io.sluice.proto.substrate.EgressRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A thousand mutations a second, of which some are timed. A thousand tunnels stay open throughout, besides those that
 * are opened to be cut. Confined to the main thread.
 */
final class SteadyLoad {
    private static final int MUTATIONS_PER_SECOND = 1000;
    private static final int STANDING_TUNNELS = 1000;
    private static final int CUTS_PER_ROUND = 300;
    private static final int MUTATIONS_PER_CUT = 20;
    private static final int RESUMES_PER_ROUND = 100;
    private static final int MUTATIONS_PER_RESUME = 50;
    // These come first, so that what it took to prepare a round is not charged to it.
    private static final int SETTLING_MUTATIONS = 500;

    private interface Timed {
        /** Publishes one mutation. */
        void start(int index, long dueNanos);
    }

    private final Stack stack;
    private final Supplier<Mutation> background;
    private final List<EgressRule> rules;
    private final List<ScriptedActor> owners;
    private final List<HeldTunnel> tunnels;
    private final List<CompletableFuture<LogPosition>> sent = new ArrayList<>();
    private int revoked;
    private int sleepers;

    /**
     * Opens every tunnel now, so that no cut waits behind handshakes.
     *
     * @param background makes the other mutations, which must be for Actors that have no tunnel
     */
    SteadyLoad(Stack stack, Supplier<Mutation> background, int revocationRounds) throws InterruptedException {
        this.stack = stack;
        this.background = background;
        rules = stack.sluice().origin().rules();
        owners = stack.run("held", STANDING_TUNNELS + revocationRounds * CUTS_PER_ROUND);
        tunnels = stack.hold(owners);
    }

    void warmUp(Duration length) {
        changeOthers(new Pace(MUTATIONS_PER_SECOND), (int) length.toSeconds() * MUTATIONS_PER_SECOND);
        awaitAcknowledged();
    }

    /** From when a policy is due to be replaced until its Actor sees the tunnel reset. */
    Latencies revocations() {
        int first = revoked;
        revoked += CUTS_PER_ROUND;
        round(CUTS_PER_ROUND, MUTATIONS_PER_CUT, (i, dueNanos) -> {
            tunnels.get(first + i).revokedAt(dueNanos);
            publish(owners.get(first + i).allow(rules));
        });
        return HeldTunnel.awaitCuts(tunnels.subList(first, revoked));
    }

    /**
     * From when a resume is due until the answer to a CONNECT. The Actor, which the gateway has never seen, dials at the
     * same moment.
     */
    Latencies activations() throws InterruptedException {
        List<ScriptedActor> actors = suspended();
        List<SslContext> certificates = actors.stream()
                .map(actor -> stack.tunnels().certify(actor.identity()))
                .toList();
        long[] resumedAtNanos = new long[RESUMES_PER_ROUND];
        List<HeldTunnel> opened = new ArrayList<>();
        round(RESUMES_PER_ROUND, MUTATIONS_PER_RESUME, (i, dueNanos) -> {
            resumedAtNanos[i] = dueNanos;
            publish(actors.get(i).enter(ActorState.RUNNING));
            opened.add(stack.tunnels().start(certificates.get(i)));
        });
        return new Latencies(IntStream.range(0, RESUMES_PER_ROUND)
                .mapToObj(i -> (opened.get(i).awaitOpen() - resumedAtNanos[i]) / 1e6)
                .toList());
    }

    /** New Actors that have a policy, but do not run. */
    private List<ScriptedActor> suspended() throws InterruptedException {
        List<ScriptedActor> actors = Stream.generate(
                        () -> new ScriptedActor(new ActorName("resumed", "actor-" + sleepers++)))
                .limit(RESUMES_PER_ROUND)
                .toList();
        List<Mutation> mutations = actors.stream()
                .flatMap(actor -> Stream.of(actor.enter(ActorState.SUSPENDED), actor.allow(rules)))
                .toList();
        stack.sluice().publish(stack.edge(), mutations);
        return actors;
    }

    private void round(int count, int mutationsEach, Timed timed) {
        // A pause of this JVM's own would pass for Sluice's. A round leaves too little garbage to need another.
        System.gc();
        Pace pace = new Pace(MUTATIONS_PER_SECOND);
        changeOthers(pace, SETTLING_MUTATIONS);
        for (int i = 0; i < count; i++) {
            timed.start(i, pace.next());
            changeOthers(pace, mutationsEach - 1);
        }
        awaitAcknowledged();
        HeldTunnel.requireOpen(tunnels.subList(revoked, tunnels.size()));
    }

    private void changeOthers(Pace pace, int count) {
        for (int i = 0; i < count; i++) {
            pace.next();
            publish(background.get());
        }
    }

    private void publish(Mutation mutation) {
        sent.add(stack.sluice().publisher().publish(mutation));
    }

    private void awaitAcknowledged() {
        sent.forEach(CompletableFuture::join);
        sent.clear();
    }
}
