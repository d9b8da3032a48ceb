package io.sluice.chaos;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import io.sluice.chaos.Event.Injection;
import io.sluice.chaos.Event.Refusal;
import io.sluice.chaos.Event.Tunnel;
import io.sluice.chaos.Event.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * A gateway that has acted on one version of an Actor never acts on a lower one. A 403 acts on a suspension. A
 * restarted gateway has forgotten its positions, and is held only by the bound.
 *
 * <p>Each Actor has one client at each gateway, which makes one attempt at a time, so its verdicts are in order.
 */
final class NoStepBackwards implements Checker {
    private record Verdict(Node gateway, String actor, int version, long dialled, long answered) {}

    @Override
    public List<String> violations(History history) {
        Stream<Verdict> admissions = history.all(Tunnel.class).stream()
                .filter(it -> it.version() != Event.UNREAD)
                .map(it -> new Verdict(it.gateway(), it.actor(), it.version(), it.dialled(), it.admitted()));
        Stream<Verdict> denials = history.all(Refusal.class).stream()
                .filter(it -> it.status() == 403)
                .map(it -> new Verdict(it.gateway(), it.actor(), Event.NO_POLICY, it.dialled(), it.answered()));
        Versions versions = new Versions(history);
        List<Injection> injections = history.all(Injection.class);
        return Stream.concat(admissions, denials)
                .sorted(comparingLong(Verdict::dialled))
                .collect(groupingBy(verdict -> List.of(verdict.gateway(), verdict.actor())))
                .values()
                .stream()
                .flatMap(verdicts -> check(verdicts, versions, injections).stream())
                .toList();
    }

    private static List<String> check(List<Verdict> verdicts, Versions versions, List<Injection> injections) {
        List<String> violations = new ArrayList<>();
        // The lowest version that the gateway can have reached. At zero the Actor does not exist yet.
        int floor = 0;
        Verdict previous = verdicts.getFirst();
        for (Verdict verdict : verdicts) {
            if (restartedBetween(previous, verdict, injections)) {
                floor = 0;
            }
            OptionalInt reached = lowestExplanation(verdict, floor, versions);
            if (reached.isEmpty()) {
                violations.add(verdict + " came after the gateway had reached version " + floor);
            }
            floor = reached.orElse(floor);
            previous = verdict;
        }
        return violations;
    }

    private static OptionalInt lowestExplanation(Verdict verdict, int floor, Versions versions) {
        if (verdict.version() != Event.NO_POLICY) {
            return verdict.version() >= floor ? OptionalInt.of(verdict.version()) : OptionalInt.empty();
        }
        if (floor == 0) {
            return OptionalInt.of(0);
        }
        return versions.above(verdict.actor(), floor - 1)
                .filter(write -> !write.grants() && write.sent() <= verdict.answered())
                .mapToInt(Write::version)
                .min();
    }

    private static boolean restartedBetween(Verdict first, Verdict second, List<Injection> injections) {
        return injections.stream()
                .anyMatch(it -> it.fault().kind().endsProcess()
                        && it.fault().target().equals(second.gateway())
                        && it.end() >= first.dialled()
                        && it.end() <= second.answered());
    }
}
