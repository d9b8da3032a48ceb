package io.sluice.chaos;

import io.sluice.chaos.Event.Injection;
import io.sluice.chaos.Event.Tunnel;
import io.sluice.chaos.Fault.Kind;
import java.util.ArrayList;
import java.util.List;

/** Once a revocation has been acknowledged for as long as the bound, its version admits nothing and carries no byte. */
final class NoAccessAfterTheBound implements Checker {
    /** A refusal needs no timer, but a cut does, and on a crowded machine the timer's thread waits for a core. */
    static final long CUT_MILLIS = 1000;

    @Override
    public List<String> violations(History history) {
        Versions versions = new Versions(history);
        List<Injection> injections = history.all(Injection.class);
        List<String> violations = new ArrayList<>();
        for (Tunnel tunnel : history.all(Tunnel.class)) {
            if (tunnel.version() == Event.UNREAD) {
                continue;
            }
            long revoked = versions.revoked(tunnel.actor(), tunnel.version());
            if (!versions.wasGranted(tunnel.actor(), tunnel.version(), tunnel.admitted())) {
                violations.add(tunnel + " was admitted under a version that nobody had granted");
            } else if (revoked != Event.NEVER) {
                long bound = revoked + history.shape().boundMillis();
                if (tunnel.dialled() > bound || tunnel.lastAccess() > cutDeadline(injections, tunnel, bound)) {
                    violations.add(tunnel + " was in use after " + bound + ", the bound on its revocation");
                }
            }
        }
        return violations;
    }

    /** A paused gateway cannot cut a tunnel until it wakes, and may relay what its sockets hold as it does. */
    private static long cutDeadline(List<Injection> injections, Tunnel tunnel, long bound) {
        return CUT_MILLIS
                + injections.stream()
                        .filter(it -> it.fault().kind() == Kind.SIGSTOP)
                        .filter(it -> it.fault().target().equals(tunnel.gateway()))
                        .filter(it -> it.start() <= bound + CUT_MILLIS)
                        .mapToLong(Injection::end)
                        .reduce(bound, Math::max);
    }
}
