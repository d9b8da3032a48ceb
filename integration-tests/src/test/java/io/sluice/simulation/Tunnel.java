package io.sluice.simulation;

import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.client.Admission;
import java.util.List;

/** One request at a gateway, and the lease that it holds if it is admitted. */
final class Tunnel {
    final Gateway gateway;
    final ActorIdentity actor;
    final int partition;
    final long requestedMillis;

    Admission admission;

    /** What its lease allows, found by trying it. */
    List<String> hosts;

    /** The oracle's grant at the position of the answer that admitted it. */
    Grant grant;

    /** The latest mark from a stream that has answered for its Actor. */
    long provedMillis;

    Tunnel(Gateway gateway, ActorIdentity actor, long requestedMillis) {
        this.gateway = gateway;
        this.actor = actor;
        this.partition = MutationLog.partitionOf(actor.name());
        this.requestedMillis = requestedMillis;
    }

    /** The last thing that its gateway was told about its Actor, or null. */
    Answer latestAnswer() {
        return gateway.witness.latest(actor);
    }

    void noteProof() {
        Answer answer = latestAnswer();
        if (answer != null) {
            provedMillis = Math.max(provedMillis, answer.link().markMillis[partition]);
        }
    }

    @Override
    public String toString() {
        return actor + " at " + gateway + (hosts == null ? "" : " with " + hosts);
    }
}
