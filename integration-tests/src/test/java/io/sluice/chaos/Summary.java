package io.sluice.chaos;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.sluice.chaos.Event.Calm;
import io.sluice.chaos.Event.Entry;
import io.sluice.chaos.Event.Injection;
import io.sluice.chaos.Event.Refusal;
import io.sluice.chaos.Event.SharedWrite;
import io.sluice.chaos.Event.Tunnel;
import io.sluice.chaos.Event.Write;
import io.sluice.chaos.NoCutWithoutCause.Cause;
import io.sluice.chaos.NoCutWithoutCause.Cut;
import io.sluice.chaos.Node.Tier;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.LongStream;

/** What a run did, and whether that was enough for its passing to mean anything. */
final class Summary {
    private static final int FAULTS_PER_STALENESS_CUT = 25;
    private static final int FAULTS_PER_SHARED_CUT = 4;

    private final History history;
    private final List<Injection> injections;
    private final List<Tunnel> tunnels;
    private final List<Cut> cuts;

    Summary(History history) {
        this.history = history;
        injections = history.all(Injection.class);
        tunnels = history.all(Tunnel.class);
        cuts = NoCutWithoutCause.cuts(history);
    }

    /** One line for each thing that happened too seldom. */
    List<String> shortfalls() {
        Map<Cause, Long> causes = count(cuts, Cut::cause);
        long downloads = tunnels.stream()
                .filter(tunnel -> tunnel.lastAccess() > tunnel.admitted())
                .count();
        int faults = Math.max(1, injections.size());
        List<String> shortfalls = new ArrayList<>();
        require(shortfalls, "tunnels that carried a download", downloads, 2L * faults);
        require(shortfalls, "revocations", causes.getOrDefault(Cause.NEW_GENERATION, 0L), faults);
        require(shortfalls, "cuts by a shared document", sharedCuts(), 1 + faults / FAULTS_PER_SHARED_CUT);
        require(shortfalls, "ledger entries", history.all(Entry.class).size(), faults / 2);
        require(
                shortfalls,
                "staleness cuts",
                causes.getOrDefault(Cause.STALENESS, 0L),
                1 + faults / FAULTS_PER_STALENESS_CUT);
        return shortfalls;
    }

    String text() {
        return String.format(
                Locale.ROOT,
                """
                Faults: %d, by kind %s, by tier %s
                Acknowledged: %d versions, %d shared versions and %d ledger entries
                Tunnels: %d, cuts by cause %s
                Refusals by status (0 is no answer): %s
                Longest propagation pause, from acknowledgement to cut, outside planned outages: %.1f s
                Longest recovery, from healing to calm: %.1f s
                Staleness was excusable for %.0f%% of the time""",
                injections.size(),
                count(injections, it -> it.fault().kind()),
                count(injections, it -> it.fault().target().tier()),
                history.all(Write.class).size(),
                history.all(SharedWrite.class).size(),
                history.all(Entry.class).size(),
                tunnels.size(),
                count(cuts, Cut::cause),
                count(history.all(Refusal.class), Refusal::status),
                longestPauseMillis() / 1e3,
                longestRecoveryMillis() / 1e3,
                100 * excusableShare());
    }

    private long sharedCuts() {
        Set<String> sharing = history.all(SharedWrite.class).stream()
                .flatMap(write -> write.actors().stream())
                .collect(toSet());
        return cuts.stream()
                .filter(cut -> cut.cause() == Cause.NEW_GENERATION
                        && sharing.contains(cut.tunnel().actor()))
                .count();
    }

    private long longestPauseMillis() {
        Versions versions = new Versions(history);
        List<Injection> outages = injections.stream()
                .filter(it -> it.end() - it.start() > history.shape().boundMillis())
                .toList();
        long longest = 0;
        for (Cut cut : cuts) {
            Tunnel tunnel = cut.tunnel();
            long revoked = versions.revoked(tunnel.actor(), tunnel.version());
            if (cut.cause() == Cause.NEW_GENERATION
                    && tunnel.version() != Event.UNREAD
                    && outages.stream().noneMatch(it -> it.start() <= tunnel.cut() && revoked <= it.end())) {
                longest = Math.max(longest, tunnel.cut() - revoked);
            }
        }
        return longest;
    }

    private long longestRecoveryMillis() {
        long longest = 0;
        long previous = 0;
        for (Calm calm : history.all(Calm.class)) {
            long healed = injections.stream()
                    .mapToLong(Injection::end)
                    .filter(end -> end <= calm.time())
                    .max()
                    .orElse(0);
            longest = Math.max(longest, healed > previous ? calm.time() - healed : 0);
            previous = calm.time();
        }
        return longest;
    }

    /** How much of the run {@link NoCutWithoutCause} was blind to. */
    private double excusableShare() {
        Stalls stalls = new Stalls(history);
        List<Calm> calms = history.all(Calm.class);
        long end = calms.getLast().time();
        return history.shape().nodes(Tier.GATEWAY).stream()
                .flatMapToInt(
                        gateway -> LongStream.iterate(calms.getFirst().time(), time -> time < end, time -> time + 100)
                                .mapToInt(time -> stalls.explainStaleness(gateway, time) ? 1 : 0))
                .average()
                .orElse(0);
    }

    private static void require(List<String> shortfalls, String what, long count, long least) {
        if (count < least) {
            shortfalls.add("only " + count + " " + what + ", and it takes " + least);
        }
    }

    private static <T, K extends Comparable<K>> Map<K, Long> count(List<T> items, Function<T, K> key) {
        return items.stream().collect(groupingBy(key, TreeMap::new, counting()));
    }
}
