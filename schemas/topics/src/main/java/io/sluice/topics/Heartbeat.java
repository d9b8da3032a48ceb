package io.sluice.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.Labels;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A source's word that everything it accepted before {@code timeMillis} is earlier in this partition of the log.
 *
 * <p>On the log it is the key {@code ~heartbeat/<source>}, the time in a header, and no value, which Avro consumers
 * read as null.
 */
public record Heartbeat(String source, long timeMillis) {
    /** The source that speaks for every producer which writes straight to Kafka. */
    public static final String RESOLVER = "resolver";

    private static final String KEY_PREFIX = "~heartbeat/";
    private static final String TIME_HEADER = "sluice-time";

    public Heartbeat {
        Labels.require("source", source);
    }

    /** Reads a log record as a heartbeat. Returns null for any other record, and throws for a malformed heartbeat. */
    public static @Nullable Heartbeat read(byte[] key, Headers headers) {
        if (key.length == 0 || key[0] != '~') {
            return null;
        }
        String text = new String(key, UTF_8);
        Header header = headers.lastHeader(TIME_HEADER);
        byte[] time = header == null ? null : header.value();
        if (!text.startsWith(KEY_PREFIX) || time == null || time.length != Long.BYTES) {
            throw new InvalidInputException("heartbeat", "needs the key ~heartbeat/<source> and an 8-byte time");
        }
        return new Heartbeat(text.substring(KEY_PREFIX.length()), Longs.fromByteArray(time));
    }

    public ProducerRecord<byte[], byte[]> toRecord(String topic, int partition) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, partition, (KEY_PREFIX + source).getBytes(UTF_8), null);
        record.headers().add(TIME_HEADER, Longs.toByteArray(timeMillis));
        return record;
    }
}
