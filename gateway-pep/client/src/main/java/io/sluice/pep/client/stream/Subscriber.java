package io.sluice.pep.client.stream;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the resources of one type on behalf of an {@link EdgeSession}, which calls it on the loop. Answers come with
 * the progress of the stream that carried them, and may concern names that are no longer wanted.
 */
public interface Subscriber {
    /** A wanted name, with the version that is held and was accepted, if any. */
    record Subscription(String name, @Nullable String version) {}

    String typeUrl();

    /** Everything to ask a new stream for. Only the first versions may fit, so the most valuable come first. */
    List<Subscription> subscriptions();

    /** Takes a whole resource. Throwing refuses it: {@link #onUnreadable} follows, and the edge gets a NACK. */
    void onValue(String name, String version, Any body, StreamProgress progress) throws InvalidProtocolBufferException;

    /** Takes the edge's word that {@code version}, announced when the stream opened, is still current. */
    void onUnchanged(String name, String version, StreamProgress progress);

    void onRemoved(String name, StreamProgress progress);

    void onUnreadable(String name, StreamProgress progress);

    /** The current stream's progress has been renewed, or a hold has begun or ended. */
    default void onProgress() {}

    /** Called every {@link EdgeSession#TICK}, with or without a stream. */
    default void onTick() {}

    /** The session has closed, and will make no further call. */
    default void onClose() {}
}
