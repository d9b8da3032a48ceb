package io.sluice.publisher;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Futures;
import io.sluice.api.name.LogPosition;
import io.sluice.topics.KafkaSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Writes one transaction at a time, under its own lock. The producer is made on first use and replaced after any
 * failure, which spares telling the errors that it survives from those that it does not.
 */
final class Transactions implements AutoCloseable {
    private final KafkaSettings settings;
    // Kept across producers, so that a replacement fences the failed one and ends whatever it left open.
    private final String transactionalId;
    private @Nullable Producer<byte[], byte[]> producer;
    private boolean closed;

    Transactions(KafkaSettings settings) {
        this.settings = settings;
        this.transactionalId = settings.topics().publisherTransactions() + UUID.randomUUID();
    }

    synchronized List<LogPosition> write(List<ProducerRecord<byte[], byte[]>> records) {
        checkState(!closed, "the publisher is closed");
        try {
            if (producer == null) {
                producer = Producers.transactional(settings, transactionalId);
                producer.initTransactions();
            }
            return commit(producer, records);
        } catch (RuntimeException e) {
            discardProducer();
            throw e;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        discardProducer();
    }

    private static List<LogPosition> commit(
            Producer<byte[], byte[]> producer, List<ProducerRecord<byte[], byte[]>> records) {
        List<Future<RecordMetadata>> sent = new ArrayList<>(records.size());
        // Without this, a missing topic would cost one timeout for each record.
        producer.partitionsFor(records.getFirst().topic());
        producer.beginTransaction();
        try {
            for (ProducerRecord<byte[], byte[]> record : records) {
                sent.add(producer.send(record));
            }
            producer.commitTransaction();
        } catch (RuntimeException e) {
            abort(producer, e);
            throw e;
        }
        return sent.stream()
                .map(Futures::getUnchecked)
                .map(Producers::positionAfter)
                .toList();
    }

    /** Frees the partitions now if it can; otherwise the transaction's timeout does. */
    private static void abort(Producer<byte[], byte[]> producer, RuntimeException cause) {
        try {
            producer.abortTransaction();
        } catch (RuntimeException e) {
            if (!e.equals(cause)) {
                cause.addSuppressed(e);
            }
        }
    }

    private void discardProducer() {
        if (producer != null) {
            producer.close(Duration.ZERO);
            producer = null;
        }
    }
}
