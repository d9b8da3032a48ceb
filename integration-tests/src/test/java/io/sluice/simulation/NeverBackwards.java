package io.sluice.simulation;

import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import java.util.Objects;

/** No admission, denial or cut rests on an answer that undoes a change which the gateway had already been shown. */
record NeverBackwards(Cluster cluster) implements Observer {
    @Override
    public void admitted(Tunnel tunnel) {
        check(tunnel, "admitted");
    }

    @Override
    public void refused(Tunnel tunnel, Refusal refusal) {
        if (refusal == Refusal.NO_POLICY) {
            check(tunnel, "denied");
        }
    }

    @Override
    public void cut(Tunnel tunnel, Revocation cause) {
        if (cause != Revocation.STALE) {
            check(tunnel, "cut");
        }
    }

    private void check(Tunnel tunnel, String action) {
        Answer basis = tunnel.latestAnswer();
        Oracle oracle = cluster.oracle;
        if (basis.position() < basis.seenBefore()
                && !Objects.equals(
                        oracle.at(tunnel.actor, basis.position()), oracle.at(tunnel.actor, basis.seenBefore()))) {
            throw new Violation(
                    this,
                    "%s was %s by position %d, after position %d had been seen"
                            .formatted(tunnel, action, basis.position(), basis.seenBefore()));
        }
    }
}
