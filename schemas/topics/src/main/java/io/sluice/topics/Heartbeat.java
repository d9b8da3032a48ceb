package io.sluice.topics;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.sluice.api.name.Labels;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;

/**
 * A source's word that everything it accepted before {@code timeMillis} is earlier in this partition of the log.
 *
 * <p>On the log it is the key {@code ~heartbeat/<source>}, two headers, and no value, which Avro consumers read as null.
 *
 * @param partitionCount what the log had at that time, by which a replay can tell that partitions were added later
 */
public record Heartbeat(String source, long timeMillis, int partitionCount) {
    /** The source that speaks for every producer which writes straight to Kafka. */
    public static final String RESOLVER = "resolver";

    public static final String KIND = "heartbeat";

    private static final String TIME_HEADER = "sluice-time";
    private static final String PARTITIONS_HEADER = "sluice-partitions";

    public Heartbeat {
        Labels.require("source", source);
    }

    /** Reads a record of this {@link #KIND}, and throws if it is malformed. */
    public static Heartbeat read(ControlKey key, Headers headers) {
        return new Heartbeat(
                key.subject(),
                Longs.fromByteArray(FixedHeaders.read(KIND, headers, TIME_HEADER, Long.BYTES)),
                Ints.fromByteArray(FixedHeaders.read(KIND, headers, PARTITIONS_HEADER, Integer.BYTES)));
    }

    public ProducerRecord<byte[], byte[]> toRecord(String topic, int partition) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, partition, new ControlKey(KIND, source).bytes(), null);
        record.headers()
                .add(TIME_HEADER, Longs.toByteArray(timeMillis))
                .add(PARTITIONS_HEADER, Ints.toByteArray(partitionCount));
        return record;
    }
}
