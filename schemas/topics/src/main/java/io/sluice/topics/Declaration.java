package io.sluice.topics;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.Labels;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;

/**
 * Declares or retires a source in one partition of the log, and so has to be written to each. While a source is
 * declared, the partition is complete only up to that source's latest {@link Heartbeat}.
 *
 * <p>On the log it is the key {@code ~source/<source>}, one header, and no value.
 */
public record Declaration(String source, boolean declared) {
    public static final String KIND = "source";

    private static final StateHeader STATE = new StateHeader("declared", "retired");

    public Declaration {
        Labels.require("source", source);
        if (source.equals(Heartbeat.RESOLVER)) {
            throw new InvalidInputException("source", "the resolver is always a source, and its name is taken");
        }
    }

    /** Reads a record of this {@link #KIND}, and throws if it is malformed. */
    public static Declaration read(ControlKey key, Headers headers) {
        return new Declaration(key.subject(), STATE.read(headers));
    }

    public ProducerRecord<byte[], byte[]> toRecord(String topic, int partition) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, partition, new ControlKey(KIND, source).bytes(), null);
        STATE.write(record.headers(), declared);
        return record;
    }
}
