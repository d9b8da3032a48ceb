package io.sluice.bench.commands;

import io.sluice.api.name.ActorName;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.cli.dev.DevFolder;
import io.sluice.events.Mutation;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.HoldingOrigin;
import io.sluice.harness.KafkaProcess;
import io.sluice.proto.substrate.EgressRule;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each read command as a whole process, with a long log. Those that name an Actor name the one with most records. */
public final class ReadBenchmark implements Benchmark {
    private static final double MOST_MILLIS = 2_000;
    private static final int MUTATIONS = 1_000_000;
    private static final int ACTORS = MUTATIONS / 10;
    /** One mutation in this many is the busy Actor's. */
    private static final int BUSY_SHARE = 20;

    private static final int SMALL_ATESPACE = 100;
    private static final int BATCH = MUTATIONS / 20;
    private static final int PARTITIONS = 4;
    private static final int RUNS = 5;
    private static final ActorName BUSY = new ActorName("shop", "busy");

    private record Read(String row, String expected, List<String> arguments) {
        Read(String row, String expected, String... arguments) {
            this("read-" + row, expected, List.of(arguments));
        }
    }

    @Override
    public List<String> rows() {
        return reads(Instant.EPOCH, "").stream().map(Read::row).toList();
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (KafkaProcess kafka = new KafkaProcess(dir, true);
                Deployment sluice = new Deployment(dir, kafka.settings(), PARTITIONS, "")) {
            Role resolver = sluice.startResolver();
            Role edge = sluice.startEdge();
            Role gateway = sluice.startEgress(List.of(edge.address()));
            Stream.of(resolver, edge, gateway).forEach(Role::awaitReady);
            ScriptedActor busy = new ScriptedActor(BUSY);
            Instant halfway = fill(sluice, edge, busy);

            DevFolder files = new DevFolder(dir);
            Commands commands = new Commands(
                    dir,
                    Map.of(
                            "SLUICE_RESOLVER", resolver.address().toString(),
                            "SLUICE_EDGE", edge.address().toString(),
                            "SLUICE_BOOTSTRAP", kafka.settings().bootstrapServers(),
                            "SLUICE_REGISTRY", kafka.settings().properties().get("schema.registry.url"),
                            "SLUICE_TLS_CERT", files.clientCredential().toString(),
                            "SLUICE_TLS_CA", files.roots().toString()));
            String url = "http://" + sluice.origin().address() + "/";
            // Held, so that the gateway is subscribed.
            try (var _ = sluice.hold(sluice.client(gateway, busy.identity()))) {
                for (Read read : reads(halfway, url)) {
                    if (chosen.contains(read.row())) {
                        commands.teach(read.expected(), read.arguments());
                        List<Double> millis = commands.millis(RUNS, read.expected(), read.arguments());
                        report.addAtMost(MOST_MILLIS, read.row(), "ms", millis);
                    }
                }
            }
        }
    }

    private static List<Read> reads(Instant past, String url) {
        String busy = BUSY.toString();
        return List.of(
                new Read("get", HoldingOrigin.HOST, "get", busy),
                new Read("list", "actor-0", "list", BUSY.atespace()),
                new Read("list-all", "actor-" + (ACTORS - 2), "list"),
                new Read("list-all-json", "actor-" + (ACTORS - 2), "list", "--json"),
                new Read("rejected", "No rejection", "rejected"),
                new Read("explain", HoldingOrigin.HOST, "explain", busy, url),
                new Read("history", "script", "history", busy),
                new Read("get-at", HoldingOrigin.HOST, "get", busy, "--at=" + past),
                new Read("policy-at", HoldingOrigin.HOST, "policy", "get", busy, "--at=" + past),
                new Read("status", "resolver", "status"),
                new Read("status-actor", "ACKNOWLEDGED", "status", busy));
    }

    /** Fills the log, the other Actors taking turns, and returns the time at which it was half full. */
    private static Instant fill(Deployment sluice, Role edge, ScriptedActor busy) throws InterruptedException {
        List<EgressRule> rules = sluice.origin().rules();
        List<ScriptedActor> others = IntStream.range(0, ACTORS - 1)
                .mapToObj(i -> new ActorName(i < SMALL_ATESPACE - 1 ? BUSY.atespace() : "fleet", "actor-" + i))
                .map(ScriptedActor::new)
                .toList();
        Instant halfway = Instant.EPOCH;
        int turn = 0;
        for (int published = 0; published < MUTATIONS; published += BATCH) {
            List<Mutation> batch = new ArrayList<>(BATCH);
            for (int i = 0; i < BATCH; i++) {
                batch.add((i % BUSY_SHARE == 0 ? busy : others.get(turn++ % others.size())).runWith(rules));
            }
            sluice.publish(edge, batch);
            if (published < MUTATIONS / 2) {
                halfway = Instant.now();
            }
            System.err.println("published: " + (published + BATCH) + " of " + MUTATIONS);
        }
        return halfway;
    }
}
