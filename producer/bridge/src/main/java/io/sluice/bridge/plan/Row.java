package io.sluice.bridge.plan;

import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * A row of either table, without its key, as PostgreSQL gave it.
 *
 * @param proto null when an update left a large value alone, which PostgreSQL then does not send
 */
public record Row(String uid, long version, @Nullable ByteString proto) {
    Row over(@Nullable Row earlier) {
        return proto == null && earlier != null ? new Row(uid, version, earlier.proto) : this;
    }
}
