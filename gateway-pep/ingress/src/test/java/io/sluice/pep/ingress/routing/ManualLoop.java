package io.sluice.pep.ingress.routing;

import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.loop.Moment;
import io.sluice.pep.testing.Agenda;
import java.time.Duration;

/** Runs tasks on the test's thread, as the test lets time pass. */
final class ManualLoop implements Loop {
    private static final long START_MILLIS = 1_800_000_000_000L;

    private final Agenda agenda = new Agenda();

    @Override
    public Moment now() {
        long millis = START_MILLIS + agenda.millis();
        return new Moment(millis, millis);
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        return agenda.add(delay, task)::run;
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
        agenda.advance(elapsed);
    }
}
