package io.sluice.pep.client;

import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.loop.Moment;
import io.sluice.pep.testing.Agenda;
import java.time.Duration;

/** A loop that runs on the test's thread, and whose clocks move only when told to. */
final class FakeLoop implements Loop {
    private final Agenda agenda = new Agenda();
    private long wallOffsetMillis = 1_800_000_000_000L;

    @Override
    public Moment now() {
        return new Moment(wallOffsetMillis + agenda.millis(), agenda.millis());
    }

    @Override
    public void execute(Runnable task) {
        schedule(Duration.ZERO, task);
    }

    @Override
    public Timer schedule(Duration delay, Runnable body) {
        return agenda.add(delay, body)::run;
    }

    @Override
    public boolean isCurrentThread() {
        return true;
    }

    void run() {
        advance(0);
    }

    void advance(long millis) {
        agenda.advance(millis);
    }

    void pause(long millis) {
        agenda.pause(millis);
    }

    void stepWallClock(long millis) {
        wallOffsetMillis += millis;
    }
}
