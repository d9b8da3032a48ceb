package io.sluice.bench.pipeline;

import io.sluice.api.rule.RuleKind;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.egress.Policies;
import io.sluice.bench.load.Latencies;
import io.sluice.bench.load.Rounds;
import io.sluice.bench.load.Turns;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.cli.role.Lifetime;
import io.sluice.events.Mutation;
import io.sluice.harness.HoldingOrigin;
import io.sluice.proto.substrate.EgressRule;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How many mutations a second reach the edge, and how soon one takes effect at a gateway. The flood always comes first,
 * since it is also the start of the latency rows' warm-up.
 *
 * @param tunedBroker whether the broker has the settings that Sluice recommends. The limits hold only if it does
 */
public record PropagationBenchmark(boolean tunedBroker) implements Benchmark {
    private static final String RATE = "mutations";
    private static final String REVOKE_P50 = "revoke-p50";
    private static final String REVOKE_P99 = "revoke-p99";
    private static final String ACTIVATE_P95 = "activate-p95";
    private static final List<String> LATENCIES = List.of(REVOKE_P50, REVOKE_P99, ACTIVATE_P95);
    private static final String UNTUNED = "-default-broker";
    private static final String BUSY_ACTOR = "stress-mutations-busy-actor";
    private static final String DISTINCT = "stress-mutations-distinct";
    private static final String LARGE = "stress-mutations-large";

    private static final int ACTORS = 100_000;
    private static final int WINDOW = 50_000;
    private static final int POLICIES = 1000;
    private static final Duration FLOOD_ROUND = Duration.ofSeconds(20);
    private static final Duration BRIEF_ROUND = Duration.ofSeconds(3);
    // A flood makes few transactions, so the code that commits them has yet to be compiled.
    private static final Duration WARM_UP = Duration.ofSeconds(70);

    @Override
    public List<String> rows() {
        return tunedBroker
                ? Stream.concat(LATENCIES.stream(), Stream.of(RATE, BUSY_ACTOR, DISTINCT, LARGE))
                        .toList()
                : LATENCIES.stream().map(id -> id + UNTUNED).toList();
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (Lifetime lifetime = new Lifetime()) {
            Stack stack = Stack.start(lifetime, dir, tunedBroker);
            List<ScriptedActor> actors = stack.run("bench", ACTORS);
            List<List<EgressRule>> oneRule = List.of(stack.sluice().origin().rules());
            Flood flood = new Flood(stack, WINDOW, changes(actors, oneRule));
            if (tunedBroker && chosen.contains(RATE)) {
                List<Flood.Round> rounds = Rounds.after(0, () -> flood.round(FLOOD_ROUND));
                report.addAtLeast(30_000, RATE, "per s", rates(rounds));
                addCosts(RATE, rounds, report);
            } else {
                flood.round(FLOOD_ROUND);
            }
            if (!tunedBroker || !Collections.disjoint(chosen, LATENCIES)) {
                measureLatency(new SteadyLoad(stack, flood.mutations(), 1 + Turns.ROUNDS), report);
            }
            if (tunedBroker && chosen.contains(BUSY_ACTOR)) {
                stress(BUSY_ACTOR, new Flood(stack, WINDOW, changes(actors.subList(0, 1), oneRule)), report);
            }
            if (tunedBroker && chosen.contains(DISTINCT)) {
                stress(DISTINCT, new Flood(stack, WINDOW / 4, changes(actors, policies(16))), report);
            }
            if (tunedBroker && chosen.contains(LARGE)) {
                stress(LARGE, new Flood(stack, WINDOW / 40, changes(actors, policies(256))), report);
            }
        }
    }

    /** Gives Actors policies, both at random. */
    private static Supplier<Mutation> changes(List<ScriptedActor> actors, List<List<EgressRule>> policies) {
        Random random = new Random(1);
        return () -> actors.get(random.nextInt(actors.size())).allow(policies.get(random.nextInt(policies.size())));
    }

    private static List<List<EgressRule>> policies(int rules) {
        return IntStream.range(0, POLICIES)
                .mapToObj(i -> Policies.endingWith(RuleKind.HTTP, HoldingOrigin.HOST, 8080, rules, "p" + i))
                .toList();
    }

    private void measureLatency(SteadyLoad load, Report report) throws Exception {
        load.warmUp(WARM_UP);
        List<Latencies> revocations = Rounds.after(1, load::revocations);
        List<Latencies> activations = Rounds.after(1, load::activations);
        addLatency(6, REVOKE_P50, Latencies.percentiles(50, revocations), report);
        addLatency(20, REVOKE_P99, Latencies.percentiles(99, revocations), report);
        addLatency(20, ACTIVATE_P95, Latencies.percentiles(95, activations), report);
    }

    private void addLatency(double limit, String id, List<Double> rounds, Report report) {
        if (tunedBroker) {
            report.addAtMost(limit, id, "ms", rounds);
        } else {
            report.add(id + UNTUNED, "ms", rounds);
        }
    }

    private static void stress(String id, Flood flood, Report report) throws Exception {
        List<Flood.Round> rounds = Rounds.after(1, () -> flood.round(BRIEF_ROUND));
        report.add(id, "per s", rates(rounds));
        addCosts(id, rounds, report);
    }

    private static List<Double> rates(List<Flood.Round> rounds) {
        return rounds.stream().map(Flood.Round::perSecond).toList();
    }

    private static void addCosts(String id, List<Flood.Round> rounds, Report report) {
        for (String process : Flood.PROCESSES) {
            report.add(
                    id + "-cpu-" + process,
                    "CPU µs",
                    rounds.stream().map(round -> round.cpuMicros(process)).toList());
        }
    }
}
