package io.sluice.simulation;

import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.loop.Moment;
import java.time.Duration;
import java.util.PriorityQueue;

/** Simulated time, and every task that waits for it. Tasks run one at a time, by due time and then by age. */
final class Clock {
    static final long START_MILLIS = 1_800_000_000_000L;

    private final PriorityQueue<Task> tasks = new PriorityQueue<>();
    private long nowMillis = START_MILLIS;
    private long order;

    long now() {
        return nowMillis;
    }

    /** Runs the next task and returns true, or moves to {@code limitMillis} if none is due by then. */
    boolean step(long limitMillis) {
        while (!tasks.isEmpty() && tasks.peek().dueMillis <= limitMillis) {
            Task task = tasks.poll();
            if (task.cancelled || task.node.dead) {
                continue;
            }
            nowMillis = task.dueMillis;
            if (task.node.resumesMillis > nowMillis) {
                enqueue(task, task.node.resumesMillis);
            } else {
                task.body.run();
                return true;
            }
        }
        nowMillis = limitMillis;
        return false;
    }

    Node newNode() {
        return new Node();
    }

    private Task enqueue(Task task, long dueMillis) {
        task.dueMillis = Math.max(dueMillis, nowMillis);
        task.order = order++;
        tasks.add(task);
        return task;
    }

    /** One process. Its tasks wait while it is paused, and are lost when it is killed. */
    final class Node implements Loop {
        private long resumesMillis;
        private boolean dead;

        Timer at(long dueMillis, Runnable body) {
            return enqueue(new Task(this, body), dueMillis);
        }

        Timer after(long delayMillis, Runnable body) {
            return at(nowMillis + delayMillis, body);
        }

        /** A pause is never extended, since that would let new tasks overtake the ones that are waiting. */
        void pauseUntil(long millis) {
            if (isAwake()) {
                resumesMillis = millis;
            }
        }

        /** Whether this process is running, and has had its turn since it last resumed. */
        boolean isAwake() {
            return !dead && nowMillis > resumesMillis;
        }

        long resumesMillis() {
            return resumesMillis;
        }

        void kill() {
            dead = true;
        }

        @Override
        public Moment now() {
            return new Moment(nowMillis, nowMillis - START_MILLIS);
        }

        @Override
        public void execute(Runnable task) {
            after(0, task);
        }

        @Override
        public Timer schedule(Duration delay, Runnable task) {
            return after(delay.toMillis(), task);
        }

        @Override
        public boolean isCurrentThread() {
            return true;
        }
    }

    private static final class Task implements Comparable<Task>, Loop.Timer {
        final Node node;
        final Runnable body;
        long dueMillis;
        long order;
        boolean cancelled;

        Task(Node node, Runnable body) {
            this.node = node;
            this.body = body;
        }

        @Override
        public void cancel() {
            cancelled = true;
        }

        @Override
        public int compareTo(Task other) {
            return dueMillis == other.dueMillis
                    ? Long.compare(order, other.order)
                    : Long.compare(dueMillis, other.dueMillis);
        }
    }
}
