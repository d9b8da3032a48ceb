package io.sluice.cli.client;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import io.sluice.topics.TopicAdmin;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** The end of each partition of the mutation log at one moment: past everything that was acknowledged before it. */
record LogEnd(Map<Integer, Long> offsets) {
    static LogEnd read(KafkaSettings kafka, Duration timeout) {
        Map<TopicPartition, OffsetSpec> partitions = new HashMap<>();
        try (TopicAdmin topics = new TopicAdmin(kafka)) {
            for (int partition = topics.describeLog().partitionCount() - 1; partition >= 0; partition--) {
                partitions.put(new TopicPartition(kafka.topics().actorMutations(), partition), OffsetSpec.latest());
            }
        }
        ListOffsetsOptions options =
                new ListOffsetsOptions().timeoutMs((int) Math.min(timeout.toMillis(), Integer.MAX_VALUE));
        try (Admin admin = Admin.create(kafka.clientConfig(Map.of(), Map.of()))) {
            Map<Integer, Long> offsets = new HashMap<>();
            requireNonNull(Futures.getUnchecked(
                            admin.listOffsets(partitions, options).all()))
                    .forEach((partition, end) -> offsets.put(partition.partition(), end.offset()));
            return new LogEnd(offsets);
        } catch (UncheckedExecutionException e) {
            throw KafkaUnavailableException.of(kafka, "find the end of the log", e);
        }
    }

    /** The end of the partition that holds {@code actor}. */
    LogPosition of(ActorName actor) {
        int partition = actor.partition(offsets.size());
        return new LogPosition(partition, offsets.getOrDefault(partition, 0L));
    }
}
