package io.sluice.topics;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorName;
import java.util.Random;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitioningTest {
    // K7: the vectors that docs/producers.md gives to producers in other languages.
    @ParameterizedTest
    @CsvSource({
        "a/b, 708083010, 2, 6",
        "demo/agent, 1219434980, 4, 8",
        "demo/agent-1, 913689859, 3, 7",
        "team-a/crawler-7, 567670682, 2, 2",
        "prod/checkout, 635717224, 0, 4",
        "ci/build-42, 622823561, 1, 5"
    })
    void thePublishedVectorsHold(String key, int hash, int of8, int of12) {
        ActorName actor = ActorName.parse(key);

        assertThat(actor.partition(Integer.MAX_VALUE)).isEqualTo(hash);
        assertThat(actor.partition(8)).isEqualTo(of8);
        assertThat(actor.partition(12)).isEqualTo(of12);
    }

    @Test
    void anActorsPartitionIsTheOneThatKafkasProducerPicks() {
        for (long seed = 0; seed < 5000; seed++) {
            Random random = new Random(seed);
            ActorName actor = new ActorName(label(random), label(random));
            int partitions = 1 + random.nextInt(1024);

            assertThat(actor.partition(partitions))
                    .as("seed %d", seed)
                    .isEqualTo(BuiltInPartitioner.partitionForKey(actor.key(), partitions));
        }
    }

    private static String label(Random random) {
        StringBuilder label = new StringBuilder();
        random.ints(1 + random.nextInt(63), 'a', 'z' + 1).forEach(label::appendCodePoint);
        return label.toString();
    }
}
