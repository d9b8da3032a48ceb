package io.sluice.pep.client;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.pep.client.stream.StreamProgress;
import io.sluice.pep.client.stream.Subscriber;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports each change to one Actor's policy once, with its rules as they were sent. Confined to the loop. */
final class PolicyWatch implements Subscriber {
    private final String watched;
    private final Consumer<PolicyUpdate> listener;
    private @Nullable PolicyUpdate reported;

    PolicyWatch(ActorIdentity actor, Consumer<PolicyUpdate> listener) {
        this.watched = actor.toString();
        this.listener = listener;
    }

    @Override
    public String typeUrl() {
        return ResourceTypes.POLICY;
    }

    @Override
    public List<Subscription> subscriptions() {
        return List.of(new Subscription(watched, null));
    }

    @Override
    public void onValue(String name, String version, Any body, StreamProgress progress)
            throws InvalidProtocolBufferException {
        EffectiveEgressPolicy policy = body.unpack(EffectiveEgressPolicy.class);
        report(name, new PolicyUpdate(new Generation(version), policy.getRulesList()));
    }

    @Override
    public void onUnchanged(String name, String version, StreamProgress progress) {
        // Nothing has changed, so there is nothing to report.
    }

    @Override
    public void onRemoved(String name, StreamProgress progress) {
        report(name, PolicyUpdate.ABSENT);
    }

    /** To a gateway this is as good as no policy, and the session logs why. */
    @Override
    public void onUnreadable(String name, StreamProgress progress) {
        report(name, PolicyUpdate.ABSENT);
    }

    private void report(String name, PolicyUpdate update) {
        if (name.equals(watched) && !update.equals(reported)) {
            reported = update;
            listener.accept(update);
        }
    }
}
