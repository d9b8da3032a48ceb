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
import java.util.function.BiConsumer;

/**
 * What should be in force for each Actor at every position of the log, worked out from the logs alone. An Actor takes up
 * the shared documents that its partition has at its next refresh, or at its next mutation that tells anything new.
 */
final class Oracle {
    /** From this position and time on, a name grants this, or nothing if it is null. */
    private record Span(long position, long sinceMillis, Grant grant) {}

    private record Author(Host host, Uid actor) {}

    private static final class Timeline {
        final List<Span> spans = new ArrayList<>(List.of(new Span(0, 0, null)));
        final Map<String, Author> hosts = new LinkedHashMap<>();
        ActorModel latest;
        long garbageMillis;

        Grant grant(List<Grant.Document> shared) {
            return latest == null ? null : latest.grant(garbageMillis, shared);
        }
    }

    private final Map<ActorName, Timeline> timelines = new HashMap<>();
    private final Map<String, AtespaceModel> atespaces = new HashMap<>();

    void learn(SharedRecord record) {
        atespace(record.atespace()).learn(record);
    }

    void learn(LogRecord record, int partition, long position, long logMillis) {
        if (record instanceof LogRecord.Decoded decoded) {
            ActorName name = decoded.mutation().actor().name();
            if (learn(timeline(name), decoded.mutation())) {
                resolve(name, partition, position, logMillis);
            }
        } else if (record instanceof LogRecord.Copy copy) {
            atespace(copy.original().atespace()).learnCopy(partition, copy.original());
        } else if (record instanceof LogRecord.Refresh refresh) {
            resolve(refresh.actor(), partition, position, logMillis);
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
        return heldBy(actor, at(actor.name(), position));
    }

    /** What the two logs grant, whether or not a fan-out has reached the Actor. */
    Grant now(ActorIdentity actor) {
        Timeline timeline = timeline(actor.name());
        return heldBy(actor, timeline.grant(atespace(actor.name().atespace()).latest()));
    }

    AtespaceModel atespace(String name) {
        return atespaces.computeIfAbsent(name, _ -> new AtespaceModel());
    }

    /**
     * When a grant was last in force: the end of time if it still is, and zero if it never was. A change to shared
     * documents ends it as soon as that is logged.
     */
    long lastInForceMillis(ActorName name, Grant grant) {
        List<Span> spans = timeline(name).spans;
        long untilMillis = Long.MAX_VALUE;
        for (int i = spans.size() - 1; i >= 0 && !grant.equals(spans.get(i).grant()); i--) {
            untilMillis = spans.get(i).sinceMillis();
        }
        return Math.min(untilMillis, atespace(name.atespace()).lastInForceMillis(grant.shared()));
    }

    boolean everGranted(ActorName name, List<String> hosts) {
        return timeline(name).spans.stream()
                .anyMatch(span -> span.grant() != null && span.grant().hosts().equals(hosts));
    }

    /** The Actor whose document named a host, or null if it was a shared document. */
    Uid authorOf(ActorName name, String host) {
        Author author = timeline(name).hosts.get(host);
        return author == null ? null : author.actor();
    }

    /** Tries a policy on every host ever named for a name, and lists those it allows in the order of its rules. */
    List<String> allowedHosts(ActorName name, CompiledPolicy policy) {
        Map<Integer, String> byRule = new TreeMap<>();
        BiConsumer<String, Host> attempt = (text, host) -> {
            Match match = policy.cleartext(host, 80);
            if (match != null) {
                byRule.put(match.rule(), text);
            }
        };
        timeline(name).hosts.forEach((text, author) -> attempt.accept(text, author.host()));
        atespace(name.atespace()).hosts.forEach(attempt);
        return List.copyOf(byRule.values());
    }

    private static Grant heldBy(ActorIdentity actor, Grant grant) {
        return grant != null && grant.actor().equals(actor.uid()) ? grant : null;
    }

    private void resolve(ActorName name, int partition, long position, long logMillis) {
        Timeline timeline = timeline(name);
        Grant grant = timeline.grant(atespace(name.atespace()).copiedTo(partition));
        timeline.spans.add(new Span(position, logMillis, grant));
    }

    private static boolean learn(Timeline timeline, Mutation mutation) {
        Uid uid = mutation.actor().uid();
        for (DocumentChange document : mutation.documents()) {
            if (DocumentsModel.isValidPut(document)) {
                timeline.hosts.computeIfAbsent(
                        DocumentsModel.hostOf(document), host -> new Author(Host.parseAuthority(host), uid));
            }
        }
        if (timeline.latest == null || mutation.createdAt().isAfter(timeline.latest.createdAt)) {
            timeline.latest = new ActorModel(uid, mutation.createdAt());
        }
        return timeline.latest.uid.equals(uid) && timeline.latest.learn(mutation, timeline.garbageMillis);
    }

    private Timeline timeline(ActorName name) {
        return timelines.computeIfAbsent(name, _ -> new Timeline());
    }
}
