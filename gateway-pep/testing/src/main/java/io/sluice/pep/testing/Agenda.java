package io.sluice.pep.testing;

import java.time.Duration;
import java.util.Comparator;
import java.util.TreeSet;

/** Tasks that run on the test's thread, by a clock that moves only when told to. */
public final class Agenda {
    private record Task(long dueMillis, long order, Runnable body) {}

    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::dueMillis).thenComparingLong(Task::order));
    private long millis;
    private long order;

    /** The time that has passed. */
    public long millis() {
        return millis;
    }

    /** Returns what cancels the task. */
    public Runnable add(Duration delay, Runnable body) {
        Task task = new Task(millis + delay.toMillis(), order++, body);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    /** Lets time pass, and runs each task as it falls due. */
    public void advance(long elapsedMillis) {
        long end = millis + elapsedMillis;
        while (!tasks.isEmpty() && tasks.first().dueMillis() <= end) {
            Task task = tasks.removeFirst();
            millis = Math.max(millis, task.dueMillis());
            task.body().run();
        }
        millis = end;
    }

    /** Lets time pass while nothing runs, as for a stopped process. */
    public void pause(long elapsedMillis) {
        millis += elapsedMillis;
    }
}
