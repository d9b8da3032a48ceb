package io.sluice.resolver.stream;

import com.google.protobuf.Message;
import org.jspecify.annotations.Nullable;

/** A value on its way to a sink, with its partition: marks share one key, so the key cannot choose it. */
final class Outgoing {
    private final int partition;
    private final byte @Nullable [] bytes;

    Outgoing(int partition, byte @Nullable [] bytes) {
        this.partition = partition;
        this.bytes = bytes;
    }

    static Outgoing of(int partition, @Nullable Message message) {
        return new Outgoing(partition, message == null ? null : message.toByteArray());
    }

    int partition() {
        return partition;
    }

    byte @Nullable [] bytes() {
        return bytes;
    }
}
