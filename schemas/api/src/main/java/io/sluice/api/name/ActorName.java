package io.sluice.api.name;

import static io.sluice.api.InvalidInputException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.api.InvalidInputException;
import org.apache.commons.codec.digest.MurmurHash2;

/** An Actor's name, written {@code <atespace>/<name>}. Successive Actors may share one; see {@link ActorIdentity}. */
public record ActorName(String atespace, String name) {
    private static final int KAFKA_MURMUR2_SEED = 0x9747b28c;

    public ActorName {
        Labels.require("atespace", atespace);
        Labels.require("name", name);
    }

    public static ActorName parse(String text) {
        int slash = text.indexOf('/');
        if (slash < 0) {
            throw new InvalidInputException("actor", quote(text) + " must be written <atespace>/<name>");
        }
        return new ActorName(text.substring(0, slash), text.substring(slash + 1));
    }

    /** This Actor's key in every topic and store. */
    public byte[] key() {
        return toString().getBytes(UTF_8);
    }

    /** The partition that holds this Actor: the one that Kafka's Java producer picks for its key. */
    public int partition(int partitionCount) {
        byte[] key = key();
        return (MurmurHash2.hash32(key, key.length, KAFKA_MURMUR2_SEED) & Integer.MAX_VALUE) % partitionCount;
    }

    @Override
    public String toString() {
        return atespace + "/" + name;
    }
}
