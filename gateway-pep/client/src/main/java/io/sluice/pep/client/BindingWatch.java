package io.sluice.pep.client;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.pep.client.loop.Moment;
import io.sluice.pep.client.stream.EdgeSession;
import io.sluice.pep.client.stream.StreamProgress;
import io.sluice.pep.client.stream.Subscriber;
import io.sluice.proto.v1.ActorBinding;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Passes on what the edge says about the workers of chosen Actors. It keeps no bindings, because the edge is only one
 * of an ingress's two sources, and it leaves the limit on names to its user. Confined to the session's loop.
 */
public final class BindingWatch implements Subscriber {
    /** Hears about one Actor, on the loop. Each new stream repeats the latest answer. */
    public interface Listener {
        /** {@code binding} is null if the Actor has no worker, or if the edge's answer was unreadable. */
        void onAnswer(@Nullable ActorBinding binding, Proof proof);
    }

    /** Tells whether an answer is still being kept up to date. Safe for any thread. */
    public interface Proof {
        /** Whether the stream reported within the last {@code silenceMillis}, and is within the staleness bound. */
        boolean holds(Moment now, long silenceMillis);
    }

    private record Watched(ActorName actor, Listener listener) {}

    private final EdgeSession session;
    private final long maxStalenessMillis;
    private final Map<String, Watched> watched = new LinkedHashMap<>();

    private BindingWatch(EdgeSession session, Duration maxStaleness) {
        this.session = session;
        this.maxStalenessMillis = maxStaleness.toMillis();
    }

    /** Joins a session that has yet to start. */
    public static BindingWatch on(EdgeSession session, Duration maxStaleness) {
        BindingWatch watch = new BindingWatch(session, maxStaleness);
        session.register(watch);
        return watch;
    }

    /** Subscribes to {@code actor}, in place of any earlier listener. */
    public void watch(ActorName actor, Listener listener) {
        String name = actor.toString();
        watched.put(name, new Watched(actor, listener));
        session.subscribe(typeUrl(), name);
    }

    public void unwatch(ActorName actor) {
        String name = actor.toString();
        if (watched.remove(name) != null) {
            session.unsubscribe(typeUrl(), name);
        }
    }

    @Override
    public String typeUrl() {
        return ResourceTypes.BINDING;
    }

    /** Announces no versions, since a binding is hardly larger than its version. */
    @Override
    public List<Subscription> subscriptions() {
        return watched.keySet().stream()
                .map(name -> new Subscription(name, null))
                .toList();
    }

    @Override
    public void onValue(String name, String version, Any body, StreamProgress progress)
            throws InvalidProtocolBufferException {
        answer(name, body.unpack(ActorBinding.class), progress);
    }

    @Override
    public void onUnchanged(String name, String version, StreamProgress progress) {
        throw new InvalidInputException("", "has no body, though no version was announced");
    }

    @Override
    public void onRemoved(String name, StreamProgress progress) {
        answer(name, null, progress);
    }

    @Override
    public void onUnreadable(String name, StreamProgress progress) {
        answer(name, null, progress);
    }

    private void answer(String name, @Nullable ActorBinding binding, StreamProgress progress) {
        Watched wanted = watched.get(name);
        if (wanted != null) {
            wanted.listener().onAnswer(binding, proofBy(progress.partitionOf(wanted.actor())));
        }
    }

    private Proof proofBy(StreamProgress.Partition partition) {
        return (now, silenceMillis) -> now.millisSince(partition.reported()) < silenceMillis
                && now.millisSince(partition.completeUntil()) <= maxStalenessMillis;
    }
}
