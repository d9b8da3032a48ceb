package io.sluice.chaos;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.chaos.Event.Write;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The writes of a history, by Actor. Producers race, so a higher version may have been sent before a lower one. */
final class Versions {
    private final Map<String, List<Write>> writes;

    Versions(History history) {
        writes = history.writes().collect(groupingBy(Write::actor));
    }

    Stream<Write> above(String actor, int version) {
        return writes.getOrDefault(actor, List.of()).stream().filter(write -> write.version() > version);
    }

    /** Whether a producer had sent this version by {@code time}, and as a grant. */
    boolean wasGranted(String actor, int version, long time) {
        return above(actor, version - 1)
                .anyMatch(write -> write.version() == version && write.grants() && write.sent() <= time);
    }

    /** When a producer first knew that this version was replaced. */
    long revoked(String actor, int version) {
        return above(actor, version).mapToLong(Write::acknowledged).min().orElse(Event.NEVER);
    }
}
