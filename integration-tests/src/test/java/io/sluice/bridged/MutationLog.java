package io.sluice.bridged;

import io.sluice.events.Mutation;
import io.sluice.events.MutationDeserializer;
import io.sluice.topics.KafkaSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The committed mutations of one atespace, from the start of the log. For one thread at a time. */
final class MutationLog implements AutoCloseable {
    private final KafkaConsumer<String, byte[]> consumer;
    private final MutationDeserializer values = new MutationDeserializer();
    private final List<Mutation> mutations = new ArrayList<>();
    private final String atespace;

    MutationLog(KafkaSettings kafka, String atespace) {
        this.atespace = atespace;
        values.configure(kafka.properties(), false);
        consumer = new KafkaConsumer<>(
                kafka.clientConfig(
                        Map.of(),
                        Map.of(
                                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                                "read_committed",
                                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                                20)),
                new StringDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(IntStream.range(0, Site.PARTITIONS)
                .mapToObj(partition -> new TopicPartition(kafka.topics().actorMutations(), partition))
                .toList());
        consumer.seekToBeginning(List.of());
    }

    /** Reads to the log's end, and returns everything so far. */
    List<Mutation> read() {
        consumer.endOffsets(consumer.assignment()).forEach((partition, end) -> {
            while (consumer.position(partition) < end) {
                for (var record : consumer.poll(Duration.ofMillis(20))) {
                    if (record.key().startsWith(atespace + "/")) {
                        mutations.add(values.deserialize(record.topic(), record.value()));
                    }
                }
            }
        });
        return mutations;
    }

    @Override
    public void close() {
        consumer.close();
    }
}
