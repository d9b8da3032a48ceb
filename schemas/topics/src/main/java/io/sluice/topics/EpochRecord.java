package io.sluice.topics;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Ints;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record of the epochs topic. Its key is the epoch in decimal, and its value is a format byte and a stage byte. The
 * epoch of a claim follows from its offset, which no other claim can have, so its key is 0.
 */
record EpochRecord(int epoch, Stage stage) {
    private static final byte FORMAT = 1;

    enum Stage {
        CLAIMED('C'),
        /** Level with the log. Resolvers and edges move to it. */
        PUBLISHED('P'),
        /** Published, and every earlier epoch is retired. */
        SOLE('S');

        private final byte code;

        Stage(char code) {
            this.code = (byte) code;
        }
    }

    /** Returns null for a record that is not in this release's format. */
    static @Nullable EpochRecord read(ConsumerRecord<byte[], byte[]> record) {
        Integer epoch = record.key() == null ? null : Ints.tryParse(new String(record.key(), US_ASCII));
        byte[] value = record.value();
        if (epoch != null && value != null && value.length == 2 && value[0] == FORMAT) {
            for (Stage stage : Stage.values()) {
                if (stage.code == value[1]) {
                    return new EpochRecord(epoch, stage);
                }
            }
        }
        return null;
    }

    ProducerRecord<byte[], byte[]> toRecord(Topics topics) {
        return new ProducerRecord<>(
                topics.epochs(), 0, String.valueOf(epoch).getBytes(US_ASCII), new byte[] {FORMAT, stage.code});
    }
}
