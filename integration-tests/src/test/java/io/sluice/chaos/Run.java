package io.sluice.chaos;

import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterators;
import io.sluice.api.name.LogPosition;
import io.sluice.chaos.Event.Injection;
import io.sluice.chaos.Nemesis.Step;
import io.sluice.chaos.Node.Tier;
import io.sluice.chaos.Source.Change;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.role.Lifetime;
import io.sluice.publisher.Publisher;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;

/** Puts a cluster under load, takes it through a plan of faults, and audits it. It judges nothing but recovery. */
final class Run {
    private static final int PRODUCERS = 3;
    private static final long LONGEST_PRODUCER_REST_MILLIS = 3000;

    private final History history;
    private final Set<Sabotage> sabotage;
    private final Lifetime lifetime;
    private final int originPort;
    private final Source source;
    private final Cluster cluster;
    private final Queue<LogPosition> acknowledged = new ConcurrentLinkedQueue<>();

    private Run(Path dir, History history, long seed, Set<Sabotage> sabotage, Lifetime lifetime) throws IOException {
        this.history = history;
        this.sabotage = sabotage;
        this.lifetime = lifetime;
        originPort = lifetime.own(new ClockOrigin(history)).port();
        source = new Source(history, originPort, seed);
        cluster = new Cluster(dir, history, this::boundMillis, lifetime);
    }

    /** Leaves the history and the processes' logs in {@code dir}, however the run ends. */
    static History record(Path dir, Shape shape, long seed, int faults, Set<Sabotage> sabotage) throws Exception {
        History history = new History(shape);
        try (Lifetime lifetime = new Lifetime()) {
            new Run(dir, history, seed, sabotage, lifetime).follow(Nemesis.plan(shape, seed, faults));
        } finally {
            history.write(dir.resolve("history.txt"));
        }
        return history;
    }

    private void follow(List<List<Step>> plan) throws Exception {
        Producer first = new Producer(history, cluster.deployment().publisher(), false);
        acknowledged.addAll(first.publish(source.background()));
        for (Change change : source.firstVersions()) {
            acknowledged.addAll(first.publish(change, change.batch()));
        }
        cluster.awaitCalm();
        Workers clients = lifetime.own(new Workers());
        List<Client> started = new ArrayList<>();
        for (Node gateway : history.shape().nodes(Tier.GATEWAY)) {
            Source.CONNECTING.forEach(actor -> started.add(startClient(clients, gateway, actor)));
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> started.stream().allMatch(Client::hasDownloaded));
        Workers producers = lifetime.own(new Workers());
        for (int i = 0; i < PRODUCERS; i++) {
            Producer producer = new Producer(history, lifetime.own(Publisher.open(cluster.kafka())), i == 0);
            producers.repeat(() -> produce(producer));
        }
        cluster.awaitCalm();

        int total = plan.stream().mapToInt(List::size).sum();
        for (List<Step> episode : plan) {
            play(episode, total);
        }

        producers.finish();
        cluster.awaitCalm();
        clients.finish();
        // Calm proves that every fan-out is in the log. No producer was told where.
        acknowledged.addAll(cluster.logEnds());
        new Audit(history, cluster, originPort, source.audited()).run(List.copyOf(acknowledged));
        cluster.requireAllAlive();
    }

    private void play(List<Step> episode, int total) throws Exception {
        System.out.printf(
                Locale.ROOT,
                "%6.1f s  %d/%d  %s%n",
                history.now() / 1e3,
                history.all(Injection.class).size() + episode.size(),
                total,
                episode.stream().map(Step::fault).toList());
        try (Workers faults = new Workers()) {
            episode.forEach(step -> faults.start(() -> inject(step)));
            faults.finish();
        }
        cluster.awaitCalm();
    }

    private void inject(Step step) throws InterruptedException {
        Thread.sleep(step.delayMillis());
        long start = history.now();
        Runnable heal = cluster.inject(step.fault());
        Thread.sleep(step.millis());
        heal.run();
        history.add(new Injection(step.fault(), start, history.now()));
    }

    private Client startClient(Workers workers, Node gateway, String actor) {
        Client client = new Client(history, gateway, actor, originPort);
        if (gateway.index() == 1 && sabotage.contains(Sabotage.SPLIT_GATEWAY)) {
            Iterator<ActorClient> connectors =
                    Iterators.cycle(connector(gateway, actor), connector(new Node(Tier.GATEWAY, 0), actor));
            workers.repeat(() -> {
                // A tunnel that was held would outlast the time for which the two gateways differ.
                client.attempt(connectors.next(), () -> true);
                Thread.sleep(500);
            });
        } else {
            ActorClient connector = connector(gateway, actor);
            workers.repeat(() -> client.attempt(connector, workers::isFinishing));
        }
        return client;
    }

    private ActorClient connector(Node gateway, String actor) {
        return cluster.deployment().client(cluster.role(gateway), Source.identity(actor));
    }

    private void produce(Producer producer) throws InterruptedException {
        Change change = source.next();
        if (sabotage.contains(Sabotage.FALSE_ACK) && producer.transactional()) {
            history.add(change.event().apply(history.now()));
        } else {
            acknowledged.addAll(producer.publish(change, source.duplicate()));
        }
        Thread.sleep(ThreadLocalRandom.current().nextLong(LONGEST_PRODUCER_REST_MILLIS));
    }

    private long boundMillis(Node gateway) {
        if (gateway.index() == 0 && sabotage.contains(Sabotage.LAX_BOUND)) {
            return 3_600_000;
        }
        if (gateway.index() == 0 && sabotage.contains(Sabotage.HASTY_BOUND)) {
            return 3000;
        }
        return history.shape().boundMillis();
    }
}
