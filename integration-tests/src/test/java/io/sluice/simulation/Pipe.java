package io.sluice.simulation;

import java.util.ArrayDeque;
import java.util.Queue;

/** One direction of a connection: in order, after a delay, and not at all while it is stalled. */
final class Pipe {
    private final Cluster cluster;
    private final Clock.Node receiver;
    private final Queue<Runnable> inFlight = new ArrayDeque<>();
    private long flowsFromMillis;
    private int slowestMillis;

    Pipe(Cluster cluster, Clock.Node receiver) {
        this.cluster = cluster;
        this.receiver = receiver;
    }

    void send(Runnable arrival) {
        inFlight.add(arrival);
        if (inFlight.size() == 1) {
            scheduleNext();
        }
    }

    void stallUntil(long millis) {
        flowsFromMillis = Math.max(flowsFromMillis, millis);
    }

    /** Until the faults are healed, each message may take this long. */
    void slowTo(int millis) {
        slowestMillis = millis;
    }

    private void scheduleNext() {
        long usual = cluster.clock.now() + cluster.dice.latencyMillis();
        receiver.at(Math.max(usual, cluster.inTurmoil(cluster.dice.between(0, slowestMillis))), this::deliver);
    }

    private void deliver() {
        if (cluster.clock.now() < flowsFromMillis) {
            receiver.at(flowsFromMillis, this::deliver);
            return;
        }
        Runnable arrival = inFlight.remove();
        if (!inFlight.isEmpty()) {
            scheduleNext();
        }
        arrival.run();
    }
}
