package io.sluice.resolver.stream;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class CommitTimingTest {
    private static final Duration TIMEOUT = Duration.ofMillis(20);

    private long nowNanos;
    private int commits;
    private final CommitTiming timing = new CommitTiming(new Ticker() {
        @Override
        public long read() {
            return nowNanos;
        }
    });

    @Test
    void aPollAfterAQuietSpellIsCommittedAtItsLastRecord() {
        commitIn(Duration.ofMillis(6));
        nowNanos += TIMEOUT.toNanos();

        timing.polled(2);
        process(1);
        assertThat(commits).isZero();
        process(1);

        assertThat(commits).isOne();
        assertThat(timing.limit(TIMEOUT)).isEqualTo(TIMEOUT);
    }

    @Test
    void aPollStraightAfterACommitSharesItsOwnWithTheNextAndNoMore() {
        commitIn(Duration.ofMillis(6));

        timing.polled(2);
        process(2);
        assertThat(commits).isZero();
        timing.polled(3);
        process(3);

        assertThat(commits).isOne();
    }

    @Test
    void aPostponedCommitWaitsOneRoundTripForRecordsThatDoNotCome() {
        commitIn(Duration.ofMillis(6));
        timing.polled(1);
        process(1);

        assertThat(timing.limit(TIMEOUT)).isEqualTo(Duration.ofMillis(3));
        assertThat(timing.limit(Duration.ZERO)).isZero();
        timing.polled(0);

        assertThat(commits).isOne();
        assertThat(timing.limit(TIMEOUT)).isEqualTo(TIMEOUT);
    }

    @Test
    void recordsLeftFromAnEarlierPollShareOneCommit() {
        timing.polled(0);
        process(100);
        timing.polled(0);
        timing.polled(0);

        assertThat(commits).isOne();
    }

    private void commitIn(Duration time) {
        timing.committing();
        nowNanos += time.toNanos();
        timing.committed();
    }

    private void process(int records) {
        for (int i = 0; i < records; i++) {
            timing.processed(() -> commits++);
        }
    }
}
