package io.sluice.pep.ingress.routing;

import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.loop.Moment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.TreeMap;

/** Runs tasks on the test's thread, as the test lets time pass. */
final class ManualLoop implements Loop {
    private final TreeMap<Long, Queue<Runnable>> agenda = new TreeMap<>();
    private long millis = 1_800_000_000_000L;

    @Override
    public Moment now() {
        return new Moment(millis, millis);
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        Queue<Runnable> due = agenda.computeIfAbsent(millis + delay.toMillis(), time -> new ArrayDeque<>());
        due.add(task);
        return () -> due.remove(task);
    }

    @Override
    public void execute(Runnable task) {
        schedule(Duration.ZERO, task);
    }

    @Override
    public boolean isCurrentThread() {
        return true;
    }

    void pass(long elapsed) {
        long end = millis + elapsed;
        while (!agenda.isEmpty() && agenda.firstKey() <= end) {
            millis = agenda.firstKey();
            Runnable task = agenda.get(millis).poll();
            if (task == null) {
                agenda.remove(millis);
            } else {
                task.run();
            }
        }
        millis = end;
    }
}
