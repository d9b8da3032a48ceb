package io.sluice.topics;

import io.sluice.topics.EpochRecord.Stage;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Takes an epoch through its stages. Calls block, and throw {@link KafkaUnavailableException}. */
public final class EpochWriter implements AutoCloseable {
    private final KafkaSettings settings;
    private final Producer<byte[], byte[]> producer;

    public EpochWriter(KafkaSettings settings) {
        this.settings = settings;
        Map<String, Object> config = settings.writerConfig(Map.of(), Map.of());
        producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /**
     * Returns a number that no other caller gets, now or later.
     *
     * @param above the highest epoch known to have been used, which matters only if the topic was lost and made again
     */
    public int claim(int above) throws InterruptedException {
        int epoch;
        do {
            epoch = Math.toIntExact(Epochs.FIRST + 1 + write(new EpochRecord(0, Stage.CLAIMED)));
        } while (epoch <= above);
        return epoch;
    }

    /** Makes resolvers and edges move to an epoch, unless a higher one is published. */
    public void publish(int epoch) throws InterruptedException {
        write(new EpochRecord(epoch, Stage.PUBLISHED));
    }

    /** Takes every epoch before this published one out of use. */
    public void retireBefore(int epoch) throws InterruptedException {
        write(new EpochRecord(epoch, Stage.SOLE));
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }

    private long write(EpochRecord record) throws InterruptedException {
        try {
            return producer.send(record.toRecord(settings.topics())).get().offset();
        } catch (ExecutionException e) {
            throw KafkaUnavailableException.of(
                    settings, "write to " + settings.topics().epochs(), e);
        }
    }
}
