package io.sluice.pep.client;

import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.loop.Moment;
import java.time.Duration;
import java.util.Comparator;
import java.util.TreeSet;

/** A loop that runs on the test's thread, and whose clocks move only when told to. */
final class FakeLoop implements Loop {
    private record Task(long dueMillis, long order, Runnable body) {}

    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::dueMillis).thenComparingLong(Task::order));
    private long monotonicMillis;
    private long wallOffsetMillis = 1_800_000_000_000L;
    private long order;

    @Override
    public Moment now() {
        return new Moment(wallOffsetMillis + monotonicMillis, monotonicMillis);
    }

    @Override
    public void execute(Runnable task) {
        schedule(Duration.ZERO, task);
    }

    @Override
    public Timer schedule(Duration delay, Runnable body) {
        Task task = new Task(monotonicMillis + delay.toMillis(), order++, body);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    @Override
    public boolean isCurrentThread() {
        return true;
    }

    void run() {
        advance(0);
    }

    void advance(long millis) {
        long end = monotonicMillis + millis;
        while (!tasks.isEmpty() && tasks.first().dueMillis() <= end) {
            Task task = tasks.pollFirst();
            monotonicMillis = Math.max(monotonicMillis, task.dueMillis());
            task.body().run();
        }
        monotonicMillis = end;
    }

    /** Lets time pass while nothing runs, as for a stopped process. */
    void pause(long millis) {
        monotonicMillis += millis;
    }

    void stepWallClock(long millis) {
        wallOffsetMillis += millis;
    }
}
