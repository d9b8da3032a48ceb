package io.sluice.bench.pipeline;

import io.netty.handler.ssl.SslContext;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.events.ActorState;
import io.sluice.events.Mutation;
import io.sluice.proto.substrate.EgressRule;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A thousand mutations a second, with a thousand tunnels open. Of every twenty, one revokes the oldest tunnel, and one
 * resumes an Actor that the gateway has never seen. That Actor dials at the same moment, and its tunnel takes the free
 * place. Confined to the main thread.
 */
final class Churn {
    private static final int MUTATIONS_PER_SECOND = 1000;
    private static final int TUNNELS = 1000;
    private static final int MUTATIONS_PER_CUT = 20;
    private static final int CUTS_PER_ROUND = 500;
    // These come first, so that what it took to prepare a round is not charged to a cut.
    private static final int SETTLING_MUTATIONS = 500;

    record Round(Latencies revocations, Latencies activations) {}

    private record Holder(ScriptedActor actor, HeldTunnel tunnel, long resumedAtNanos) {}

    private final Stack stack;
    private final Supplier<Mutation> background;
    private final List<EgressRule> rules;
    private final Deque<Holder> holders = new ArrayDeque<>();
    private final List<CompletableFuture<LogPosition>> sent = new ArrayList<>();
    private int sleepers;

    /** {@code background} makes the other mutations, which must be for Actors that have no tunnel. */
    Churn(Stack stack, Supplier<Mutation> background) throws InterruptedException {
        this.stack = stack;
        this.background = background;
        rules = stack.sluice().origin().rules();
        List<ScriptedActor> first = stack.run("held", TUNNELS);
        List<HeldTunnel> tunnels = stack.hold(first);
        IntStream.range(0, TUNNELS).forEach(i -> holders.add(new Holder(first.get(i), tunnels.get(i), 0)));
    }

    /** Publishes at the usual rate, but cuts and opens nothing. */
    void warmUp(Duration length) {
        changeOthers(new Pace(MUTATIONS_PER_SECOND), (int) length.toSeconds() * MUTATIONS_PER_SECOND);
    }

    Round round() throws InterruptedException {
        List<ScriptedActor> sleeping = suspended();
        List<SslContext> certificates = sleeping.parallelStream()
                .map(actor -> stack.tunnels().certify(actor.identity()))
                .toList();
        List<HeldTunnel> revoked = new ArrayList<>();
        List<Holder> resumed = new ArrayList<>();

        Pace pace = new Pace(MUTATIONS_PER_SECOND);
        changeOthers(pace, SETTLING_MUTATIONS);
        for (int i = 0; i < CUTS_PER_ROUND; i++) {
            Holder oldest = holders.remove();
            oldest.tunnel().revokedAt(pace.next());
            publish(oldest.actor().allow(rules));
            revoked.add(oldest.tunnel());
            changeOthers(pace, MUTATIONS_PER_CUT / 2 - 1);

            long dueNanos = pace.next();
            publish(sleeping.get(i).enter(ActorState.RUNNING));
            resumed.add(new Holder(sleeping.get(i), stack.tunnels().start(certificates.get(i)), dueNanos));
            changeOthers(pace, MUTATIONS_PER_CUT / 2 - 1);
        }

        sent.forEach(CompletableFuture::join);
        sent.clear();
        Round round = new Round(
                Latencies.ofCuts(revoked),
                new Latencies(resumed.stream()
                        .map(holder -> (holder.tunnel().awaitOpen() - holder.resumedAtNanos()) / 1e6)
                        .toList()));
        holders.addAll(resumed);
        HeldTunnel.requireOpen(holders.stream().map(Holder::tunnel).toList());
        return round;
    }

    /** New Actors that have a policy, but do not run. */
    private List<ScriptedActor> suspended() throws InterruptedException {
        List<ScriptedActor> actors = Stream.generate(
                        () -> new ScriptedActor(new ActorName("resumed", "actor-" + sleepers++)))
                .limit(CUTS_PER_ROUND)
                .toList();
        List<Mutation> mutations = actors.stream()
                .flatMap(actor -> Stream.of(actor.enter(ActorState.SUSPENDED), actor.allow(rules)))
                .toList();
        stack.sluice().publish(stack.edge(), mutations);
        return actors;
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
}
