package io.sluice.api.name;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.InvalidInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
    @Test
    void anIdentityIsItsOwnText() {
        ActorIdentity identity = ActorIdentity.parse("shop/agent-7/Ab_1.2:3");

        assertThat(identity).isEqualTo(new ActorIdentity(new ActorName("shop", "agent-7"), new Uid("Ab_1.2:3")));
        assertThat(identity).hasToString("shop/agent-7/Ab_1.2:3");
        assertThat(identity.name().key()).isEqualTo("shop/agent-7".getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "shop", "shop/", "/a", "Shop/a", "shop/a/b", "shop/-a", "shop/a-", "shop/a.b", "shop/ä"})
    void aMalformedNameIsRefused(String text) {
        assertThatThrownBy(() -> ActorName.parse(text)).isInstanceOf(InvalidInputException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "shop", "shop/a", "shop/a/", "shop/a/b/c", "shop/a/u id", "shop//u"})
    void aMalformedIdentityIsRefused(String text) {
        assertThatThrownBy(() -> ActorIdentity.parse(text)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void labelsAndUidsHaveLengthLimits() {
        assertThat(Labels.require("name", "a".repeat(63))).hasSize(63);
        assertThatThrownBy(() -> Labels.require("name", "a".repeat(64))).hasMessageStartingWith("name: ");
        assertThat(new Uid("a".repeat(128)).value()).hasSize(128);
        assertThatThrownBy(() -> new Uid("a".repeat(129))).hasMessageStartingWith("uid: ");
    }

    /** The partitions of 1000 are what Kafka's {@code Utils.murmur2} gives. The keys have every length modulo four. */
    @ParameterizedTest
    @CsvSource({"a/b, 10", "a/bc, 953", "a/bcd, 140", "shop/a, 517", "shop/agent-7, 143"})
    void anActorIsInThePartitionThatKafkaPicks(String name, int partition) {
        assertThat(ActorName.parse(name).partition(1000)).isEqualTo(partition);
    }
}
