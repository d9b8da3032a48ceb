package io.sluice.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.api.name.ActorName;
import io.sluice.api.name.Authors;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/**
 * Denies all egress to every Actor of one name, whatever its source says, or lifts that denial. It has no version: the
 * later record wins.
 *
 * <p>On the log it is the key {@code ~block/<atespace>/<name>} in the Actor's partition, two headers, and no value.
 *
 * @param author who asked for it; may be empty
 */
public record Block(ActorName actor, boolean blocked, String author) {
    public static final String KIND = "block";

    private static final StateHeader STATE = new StateHeader("blocked", "unblocked");
    private static final String AUTHOR_HEADER = "sluice-author";

    public Block {
        Authors.require(AUTHOR_HEADER, author);
    }

    /** Reads the headers of a record whose key names {@code actor}, and throws if they are malformed. */
    public static Block read(ActorName actor, Headers headers) {
        return new Block(actor, STATE.read(headers), StateHeader.text(headers, AUTHOR_HEADER));
    }

    public Headers headers() {
        Headers headers = new RecordHeaders().add(AUTHOR_HEADER, author.getBytes(UTF_8));
        STATE.write(headers, blocked);
        return headers;
    }

    public ProducerRecord<byte[], byte[]> toRecord(String topic, int partitionCount) {
        byte[] key = new ControlKey(KIND, actor.toString()).bytes();
        return new ProducerRecord<>(topic, actor.partition(partitionCount), key, null, headers());
    }
}
