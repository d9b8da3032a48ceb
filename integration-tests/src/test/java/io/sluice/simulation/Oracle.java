package io.sluice.simulation;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.api.rule.Host;
import io.sluice.api.rule.Match;
import io.sluice.events.DocumentChange;
import io.sluice.events.Mutation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What should be in force for each Actor at every position of the log, worked out from the log alone. */
final class Oracle {
    /** From this position and time on, a name grants this, or nothing if it is null. */
    private record Span(long position, long sinceMillis, Grant grant) {}

    private record Author(Host host, Uid actor) {}

    private static final class Timeline {
        final List<Span> spans = new ArrayList<>(List.of(new Span(0, 0, null)));
        final Map<String, Author> hosts = new LinkedHashMap<>();
        ActorModel latest;
        long garbageMillis;
    }

    private final Map<ActorName, Timeline> timelines = new HashMap<>();

    void learn(LogRecord record, long position, long logMillis) {
        if (record instanceof LogRecord.Decoded decoded) {
            Timeline timeline = timeline(decoded.mutation().actor().name());
            learn(timeline, decoded.mutation());
            timeline.spans.add(new Span(position, logMillis, timeline.latest.grant(timeline.garbageMillis)));
        } else if (record instanceof LogRecord.Garbage garbage) {
            Timeline timeline = timeline(garbage.actor());
            timeline.garbageMillis = logMillis;
            timeline.spans.add(new Span(position, logMillis, null));
        }
    }

    /** What the name's latest Actor is granted at a position, or null. */
    Grant at(ActorName name, long position) {
        List<Span> spans = timeline(name).spans;
        int i = spans.size() - 1;
        while (spans.get(i).position() > position) {
            i--;
        }
        return spans.get(i).grant();
    }

    Grant at(ActorIdentity actor, long position) {
        Grant grant = at(actor.name(), position);
        return grant != null && grant.actor().equals(actor.uid()) ? grant : null;
    }

    Grant now(ActorIdentity actor) {
        return at(actor, Long.MAX_VALUE);
    }

    /** When a grant was last in force: the end of time if it still is, and zero if it never was. */
    long lastInForceMillis(ActorName name, Grant grant) {
        List<Span> spans = timeline(name).spans;
        long untilMillis = Long.MAX_VALUE;
        for (int i = spans.size() - 1; i >= 0 && !grant.equals(spans.get(i).grant()); i--) {
            untilMillis = spans.get(i).sinceMillis();
        }
        return untilMillis;
    }

    boolean everGranted(ActorName name, List<String> hosts) {
        return timeline(name).spans.stream()
                .anyMatch(span -> span.grant() != null && span.grant().hosts().equals(hosts));
    }

    /** The Actor whose document named a host. */
    Uid authorOf(ActorName name, String host) {
        return timeline(name).hosts.get(host).actor();
    }

    /** Tries a policy on every host ever named under a name, and lists those it allows in the order of its rules. */
    List<String> allowedHosts(ActorName name, CompiledPolicy policy) {
        Map<Integer, String> byRule = new TreeMap<>();
        timeline(name).hosts.forEach((host, author) -> {
            Match match = policy.cleartext(author.host(), 80);
            if (match != null) {
                byRule.put(match.rule(), host);
            }
        });
        return List.copyOf(byRule.values());
    }

    private static void learn(Timeline timeline, Mutation mutation) {
        Uid uid = mutation.actor().uid();
        for (DocumentChange document : mutation.documents()) {
            if (!document.deleted() && !ActorModel.hostOf(document).equals(ActorSource.INVALID_HOST)) {
                timeline.hosts.computeIfAbsent(
                        ActorModel.hostOf(document), host -> new Author(Host.parseAuthority(host), uid));
            }
        }
        if (timeline.latest == null || mutation.createdAt().isAfter(timeline.latest.createdAt)) {
            timeline.latest = new ActorModel(uid, mutation.createdAt());
        }
        if (timeline.latest.uid.equals(uid)) {
            timeline.latest.learn(mutation, timeline.garbageMillis);
        }
    }

    private Timeline timeline(ActorName name) {
        return timelines.computeIfAbsent(name, unused -> new Timeline());
    }
}
