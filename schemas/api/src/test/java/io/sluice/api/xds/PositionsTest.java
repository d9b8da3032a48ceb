package io.sluice.api.xds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.InvalidInputException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PositionsTest {
    @Test
    void positionsSurviveTheirText() {
        Positions positions = new Positions("log-1", 1234, Map.of(10, Long.MAX_VALUE, 2, 7L));

        assertThat(positions).hasToString("log-1;1234;2=7,10=9223372036854775807");
        assertThat(Positions.parse(positions.toString())).isEqualTo(positions);
        assertThat(Positions.parse(Positions.NONE.toString())).isEqualTo(Positions.NONE);
    }

    @Test
    void anUnlistedPartitionIsAtZero() {
        Positions positions = Positions.parse("log;1;2=7");

        assertThat(positions.offset(2)).isEqualTo(7);
        assertThat(positions.offset(3)).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "log;1", "log;1;;", "log;;", "log;1;2", "log;1;a=1", "log;1;1=", "log;1;1=2,1=3"})
    void malformedTextIsRefused(String text) {
        assertThatThrownBy(() -> Positions.parse(text)).isInstanceOf(InvalidInputException.class);
    }
}
