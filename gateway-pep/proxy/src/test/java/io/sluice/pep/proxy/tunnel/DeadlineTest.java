package io.sluice.pep.proxy.tunnel;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeadlineTest {
    private final EmbeddedChannel channel = new EmbeddedChannel();
    private final Deadline deadline = new Deadline(channel.eventLoop());
    private final List<String> ran = new ArrayList<>();

    @BeforeEach
    void stopTheClock() {
        channel.freezeTime();
    }

    @Test
    void aLaterLimitOutlastsTheTimerOfOneThatWasLifted() {
        set(10, "first");
        pass(5);
        deadline.lift();
        set(10, "second");

        pass(9);
        assertThat(ran).isEmpty();
        pass(1);
        assertThat(ran).containsExactly("second");
    }

    @Test
    void anEarlierLimitDoesNotWaitForTheTimerOfALaterOne() {
        set(10, "first");
        set(2, "second");

        pass(2);
        assertThat(ran).containsExactly("second");
        pass(10);
        assertThat(ran).containsExactly("second");
    }

    @Test
    void aLiftedLimitNeverRunsAndACancelledOneLeavesNoTimer() {
        set(1, "lifted");
        deadline.lift();
        pass(1);
        set(1, "cancelled");
        deadline.cancel();

        assertThat(channel.runScheduledPendingTasks()).isEqualTo(-1);
        assertThat(ran).isEmpty();
    }

    private void set(int seconds, String name) {
        deadline.set(Duration.ofSeconds(seconds), () -> ran.add(name));
    }

    private void pass(int seconds) {
        channel.advanceTimeBy(seconds, TimeUnit.SECONDS);
        channel.runScheduledPendingTasks();
    }
}
