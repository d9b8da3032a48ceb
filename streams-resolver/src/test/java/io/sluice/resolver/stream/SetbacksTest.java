package io.sluice.resolver.stream;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.streams.errors.StreamsException;
import org.junit.jupiter.api.Test;

class SetbacksTest {
    @Test
    void aTransactionThatTheBrokerGaveUpOnIsNoReasonToStop() {
        assertThat(Setbacks.isPassing(new StreamsException(new InvalidTxnStateException("timed out"))))
                .isTrue();
    }

    @Test
    void whatANewThreadWouldMeetAgainStopsTheResolver() {
        assertThat(Setbacks.isPassing(new StreamsException(new FencedInstanceIdException("taken"))))
                .isFalse();
        assertThat(Setbacks.isPassing(new StreamsException(new TopicAuthorizationException("denied"))))
                .isFalse();
        assertThat(Setbacks.isPassing(new StreamsException(new UnusableLogException("recreated"))))
                .isFalse();
    }
}
