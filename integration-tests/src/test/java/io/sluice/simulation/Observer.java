package io.sluice.simulation;

import io.sluice.api.name.ActorName;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import io.sluice.proto.effective.EffectiveRecord;
import java.util.Map;

/** Hears what happens in a history. One that checks a promise throws a {@link Violation} when it is broken. */
interface Observer {
    default void faulted(String description) {}

    default void logged(int partition, long position, LogRecord record) {}

    default void shared(SharedRecord record) {}

    /** The resolver has committed this write to the effective topic. */
    default void wrote(int partition, EffectivePartition.Entry entry) {}

    /** The resolver has committed everything up to {@code position}, and this is what it has published. */
    default void committed(int partition, long position, Map<ActorName, EffectiveRecord> published) {}

    default void served(SimulatedEdge edge) {}

    default void subscribed(Link link, String name) {}

    /** The gateway's client has been handed an edge's answer about one Actor, and has dealt with it. */
    default void answered(Gateway gateway, Answer answer) {}

    /** The gateway's client has been handed a response of any type, and has dealt with it. */
    default void heard(Gateway gateway) {}

    /** The request could not be answered from the cache. */
    default void missed(Tunnel tunnel) {}

    default void admitted(Tunnel tunnel) {}

    default void refused(Tunnel tunnel, Refusal refusal) {}

    /** The tunnel's lease was asked whether it is still valid, and said so. */
    default void used(Tunnel tunnel) {}

    default void cut(Tunnel tunnel, Revocation cause) {}

    default void afterStep() {}

    /** Every fault has been healed, and the system has had time to recover. */
    default void settled() {}
}
