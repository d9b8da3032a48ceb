package io.sluice.simulation;

import com.google.common.base.Throwables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One history of a whole deployment, on one thread and decided by one seed: a spell of changes, traffic and faults, then
 * calm, then a last look at every Actor.
 *
 * <p>The merge, the fan-out, the edge's streams and the client are the real ones. Kafka, the stores and the network are models.
 */
final class Cluster {
    private static final long TURMOIL_ENDS_MILLIS = Clock.START_MILLIS + 12_000;

    /** A silent stream, the longest back-off, and a report of progress. */
    private static final long RECOVERY_MILLIS = 6_000;

    final Clock clock = new Clock();
    final Clock.Node world = clock.newNode();
    final Oracle oracle = new Oracle();
    final List<ResolverTask> resolvers = new ArrayList<>();
    final List<SimulatedEdge> edges = new ArrayList<>();
    final List<Gateway> gateways = new ArrayList<>();
    final Dice dice;
    final Sabotage sabotage;
    final Tally tally;
    final MutationLog log;
    final Producers producers;

    private final List<Observer> observers = new ArrayList<>();
    private Throwable failure;

    Cluster(long seed, Sabotage sabotage, Tally tally) {
        this.sabotage = sabotage;
        this.tally = tally;
        dice = new Dice(seed);
        log = new MutationLog(this);
        producers = new Producers(this);
        for (int partition = 0; partition < MutationLog.PARTITIONS; partition++) {
            resolvers.add(new ResolverTask(this, partition));
        }
        for (int i = dice.oneIn(4) ? 3 : 2; i > 0; i--) {
            edges.add(new SimulatedEdge(this, "edge" + i));
        }
        for (int i = dice.oneIn(8) ? 3 : 2; i > 0; i--) {
            gateways.add(new Gateway(this, "gateway" + i));
        }
    }

    void run(List<? extends Function<Cluster, ? extends Observer>> watching) {
        observers.add(tally);
        watching.forEach(observer -> observers.add(observer.apply(this)));
        producers.start();
        gateways.forEach(Gateway::start);
        new Faults(this).start();
        runUntil(TURMOIL_ENDS_MILLIS + RECOVERY_MILLIS);
        for (Observer observer : observers) {
            observer.settled();
        }
        rethrow();
    }

    void runUntil(long millis) {
        while (clock.step(millis)) {
            for (Observer observer : observers) {
                observer.afterStep();
            }
            rethrow();
        }
    }

    /** Runs a task again and again while the turmoil lasts, at most {@code gapMillis} apart. */
    void repeat(int gapMillis, Runnable task) {
        long dueMillis = clock.now() + dice.below(gapMillis);
        if (dueMillis < TURMOIL_ENDS_MILLIS) {
            world.at(dueMillis, () -> {
                task.run();
                repeat(gapMillis, task);
            });
        }
    }

    /** The time after a delay, or the end of the turmoil if that is sooner. This is what heals every fault. */
    long inTurmoil(long delayMillis) {
        return Math.min(clock.now() + delayMillis, TURMOIL_ENDS_MILLIS);
    }

    /** A violation is kept until the step ends, because the client survives whatever its callbacks throw. */
    void tell(Consumer<Observer> event) {
        try {
            observers.forEach(event);
        } catch (RuntimeException | AssertionError e) {
            fail(e);
        }
    }

    Void fail(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
        return null;
    }

    private void rethrow() {
        if (failure != null) {
            Throwables.throwIfUnchecked(failure);
            throw new AssertionError(failure);
        }
    }
}
