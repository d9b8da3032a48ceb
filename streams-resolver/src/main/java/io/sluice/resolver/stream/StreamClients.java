package io.sluice.resolver.stream;

import io.sluice.resolver.store.PartitionStatus;
import io.sluice.topics.KafkaSettings;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.errors.MissingSourceTopicException;

/** The clients that Kafka Streams runs on, with hooks for what it does not tell: polls, commits and skipped input. */
final class StreamClients implements KafkaClientSupplier {
    private final KafkaSettings kafka;
    private final List<PartitionStatus> partitions;

    StreamClients(KafkaSettings kafka, List<PartitionStatus> partitions) {
        this.kafka = kafka;
        this.partitions = partitions;
    }

    @Override
    public Admin getAdmin(Map<String, Object> config) {
        // Kafka Streams has applied the operator's properties, among them those with the prefix "admin.".
        return Admin.create(kafka.adminConfig(Map.of(), config));
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        return new CommitReportingProducer(config, partitions);
    }

    @Override
    public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
        return new WholeLogConsumer(config);
    }

    @Override
    public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> config) {
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
        return getRestoreConsumer(config);
    }

    /** Its transactions are driven by one stream thread, which processes nothing while it commits. */
    private static final class CommitReportingProducer extends KafkaProducer<byte[], byte[]> {
        private final List<PartitionStatus> partitions;
        private Set<TopicPartition> inTransaction = Set.of();

        CommitReportingProducer(Map<String, Object> config, List<PartitionStatus> partitions) {
            super(config, new ByteArraySerializer(), new ByteArraySerializer());
            this.partitions = partitions;
        }

        @Override
        public void beginTransaction() {
            super.beginTransaction();
            inTransaction = Set.of();
        }

        @Override
        public void sendOffsetsToTransaction(
                Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
            CommitTiming.ofThisThread().committing();
            super.sendOffsetsToTransaction(offsets, group);
            inTransaction = Set.copyOf(offsets.keySet());
        }

        @Override
        public void commitTransaction() {
            super.commitTransaction();
            CommitTiming.ofThisThread().committed();
            for (TopicPartition input : inTransaction) {
                partitions.get(input.partition()).commit();
            }
        }
    }

    /**
     * Kafka Streams seeks to the beginning when the group has no offset, or one that the log no longer holds. That is
     * right only for a group that has yet to start on a log that is still whole.
     */
    private static final class WholeLogConsumer extends KafkaConsumer<byte[], byte[]> {
        WholeLogConsumer(Map<String, Object> config) {
            super(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        }

        @Override
        public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
            try {
                CommitTiming timing = CommitTiming.ofThisThread();
                ConsumerRecords<byte[], byte[]> records = super.poll(timing.limit(timeout));
                timing.polled(records.count());
                return records;
            } catch (MissingSourceTopicException e) {
                throw new UnusableLogException(String.join(", ", subscription()) + " was deleted");
            }
        }

        @Override
        public void seekToBeginning(Collection<TopicPartition> partitions) {
            Map<TopicPartition, OffsetAndMetadata> committed = committed(Set.copyOf(partitions));
            beginningOffsets(partitions).forEach((partition, beginning) -> {
                OffsetAndMetadata resumeAt = committed.get(partition);
                long needed = resumeAt == null ? 0 : resumeAt.offset();
                if (beginning > needed) {
                    throw new UnusableLogException("%s was trimmed: it starts at offset %d, but the resolver needs %d"
                            .formatted(partition, beginning, needed));
                }
                if (needed > 0) {
                    throw new UnusableLogException(
                            "%s was truncated: it no longer reaches offset %d, which was resolved"
                                    .formatted(partition, needed));
                }
                seek(partition, 0);
            });
        }
    }
}
