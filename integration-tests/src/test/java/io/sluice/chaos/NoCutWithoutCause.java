package io.sluice.chaos;

import io.sluice.chaos.Event.Injection;
import io.sluice.chaos.Event.Tunnel;
import io.sluice.chaos.Fault.Kind;
import java.util.List;

/** A tunnel is cut only by a new generation, by what befell its own gateway, or by staleness that faults explain. */
final class NoCutWithoutCause implements Checker {
    enum Cause {
        NEW_GENERATION,
        OWN_GATEWAY,
        STALENESS,
        NONE
    }

    record Cut(Tunnel tunnel, Cause cause) {}

    @Override
    public List<String> violations(History history) {
        return cuts(history).stream()
                .filter(cut -> cut.cause() == Cause.NONE)
                .map(cut -> cut.tunnel() + " was cut without a cause")
                .toList();
    }

    /** Each cut, with the first cause that accounts for it. */
    static List<Cut> cuts(History history) {
        Versions versions = new Versions(history);
        Stalls stalls = new Stalls(history);
        List<Injection> injections = history.all(Injection.class);
        return history.all(Tunnel.class).stream()
                .filter(tunnel -> tunnel.cut() != Event.NEVER)
                .map(tunnel -> {
                    if (injections.stream().anyMatch(injection -> brokeDirectly(injection, tunnel))) {
                        return new Cut(tunnel, Cause.OWN_GATEWAY);
                    }
                    if (wasReplaced(tunnel, versions, history.shape())) {
                        return new Cut(tunnel, Cause.NEW_GENERATION);
                    }
                    boolean stale = stalls.explainStaleness(tunnel.gateway(), tunnel.cut());
                    return new Cut(tunnel, stale ? Cause.STALENESS : Cause.NONE);
                })
                .toList();
    }

    private static boolean wasReplaced(Tunnel tunnel, Versions versions, Shape shape) {
        if (tunnel.version() != Event.UNREAD) {
            return versions.above(tunnel.actor(), tunnel.version()).anyMatch(write -> write.sent() <= tunnel.cut());
        }
        // Any change but the Actor's creation will do, if it can still have been on its way.
        return versions.above(tunnel.actor(), 1)
                .anyMatch(write ->
                        write.sent() <= tunnel.cut() && write.acknowledged() >= tunnel.dialled() - shape.boundMillis());
    }

    /** A pause runs out the time limits of a tunnel that is opening. To an open one it is only a stall. */
    private static boolean brokeDirectly(Injection injection, Tunnel tunnel) {
        Kind kind = injection.fault().kind();
        return injection.fault().target().equals(tunnel.gateway())
                && (kind.endsProcess() || (kind == Kind.SIGSTOP && tunnel.version() == Event.UNREAD))
                && tunnel.dialled() <= injection.end()
                && tunnel.cut() >= injection.start()
                && tunnel.cut() <= injection.end() + Stalls.NOTICE_MILLIS;
    }
}
