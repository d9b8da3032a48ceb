package io.sluice.bench;

import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.demo.Download;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.KafkaProcess;
import io.sluice.proto.substrate.EgressRule;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The time from when a revocation is due to be published until the Actor's client sees its tunnel reset.
 *
 * <p>A thousand tunnels stay open throughout. Each round opens as many again, and cuts those one by one, among a steady
 * load of policy changes to other Actors. A tunnel that survives its revocation, or is cut without one, fails the run.
 */
final class RevocationBenchmark {
    private static final String P50 = "revoke-p50";
    private static final String P99 = "revoke-p99";
    private static final int ACTORS = 100_000;
    private static final int TUNNELS = 1000;
    private static final int PARTITIONS = 4;
    private static final Cuts CUTS = new Cuts(1000, 20, 3000);
    private static final int WARM_UP_ROUNDS = 5;

    private final Deployment sluice;
    private final HeldTunnels tunnels;
    private final List<EgressRule> rules;
    private final List<ScriptedActor> actors;
    private final Random random = new Random(1);

    private RevocationBenchmark(Deployment sluice) throws InterruptedException {
        this.sluice = sluice;
        Role resolver = sluice.startResolver();
        Role edge = sluice.startEdge();
        Role gateway = sluice.startEgress(List.of(edge.address()));
        Stream.of(resolver, edge, gateway).forEach(Role::awaitReady);
        tunnels = new HeldTunnels(sluice, gateway);
        rules = sluice.origin().rules();
        actors = IntStream.range(0, ACTORS)
                .mapToObj(i -> new ScriptedActor(new ActorName("bench", "actor-" + i)))
                .toList();
        sluice.publish(edge, actors.stream().map(actor -> actor.runWith(rules)).toList());
    }

    static Benchmark onBroker(boolean tuned, String suffix) {
        return new Benchmark() {
            @Override
            public List<String> rows() {
                return List.of(P50 + suffix, P99 + suffix);
            }

            @Override
            public void run(Set<String> chosen, Path dir, Report report) throws Exception {
                measure(dir, tuned, suffix, report);
            }
        };
    }

    private static void measure(Path dir, boolean tunedBroker, String suffix, Report report) throws Exception {
        try (KafkaProcess kafka = new KafkaProcess(dir, tunedBroker);
                Deployment sluice = new Deployment(dir, kafka.settings(), PARTITIONS, "")) {
            RevocationBenchmark benchmark = new RevocationBenchmark(sluice);
            List<Download> standing = benchmark.tunnels.open(benchmark.actors.subList(0, TUNNELS));
            Cuts.Rounds rounds = Cuts.measure(WARM_UP_ROUNDS, standing, benchmark::round);
            report.add(P50 + suffix, "ms", rounds.medians());
            report.add(P99 + suffix, "ms", rounds.tails());
        }
    }

    private double[] round() throws Exception {
        List<ScriptedActor> revoked = actors.subList(TUNNELS, 2 * TUNNELS);
        List<ScriptedActor> others = actors.subList(2 * TUNNELS, ACTORS);
        List<CompletableFuture<LogPosition>> sent = new ArrayList<>();
        double[] millis = CUTS.round(tunnels.open(revoked), new Cuts.Changes() {
            @Override
            public void revoke(int tunnel) {
                change(revoked.get(tunnel));
            }

            @Override
            public void changeAnother() {
                change(others.get(random.nextInt(others.size())));
            }

            private void change(ScriptedActor actor) {
                sent.add(sluice.publisher().publish(actor.allow(rules)));
            }
        });
        sent.forEach(CompletableFuture::join);
        return millis;
    }
}
