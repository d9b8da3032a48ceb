package io.sluice.bench.ingress;

import static io.sluice.bench.ingress.Group.CROWD;
import static io.sluice.bench.ingress.Group.FEW;
import static io.sluice.bench.ingress.Group.MANY;

import io.sluice.bench.load.Load;
import io.sluice.bench.load.Turns;
import java.time.Duration;
import java.util.List;

/**
 * One kind of traffic.
 *
 * @param skewed whether a few of the group get most of the requests
 * @param bodyBytes the size of a POST's body, or 0 for a GET
 * @param warmUp how long the same requests go to other Actors first
 * @param maxCalls more calls of {@code ResumeActor} than this fail the run
 */
record Scenario(String id, Group group, boolean skewed, int bodyBytes, Duration warmUp, Pace pace, int maxCalls) {
    private static final Duration WARM_UP = Duration.ofSeconds(30);
    // With the cache off there is gRPC to compile too, at both ends, and requests come more slowly.
    private static final Duration LONG_WARM_UP = Duration.ofSeconds(48);
    private static final Duration FULL = Duration.ofSeconds(20);
    private static final Duration BRIEF = Duration.ofSeconds(3);
    private static final int UNLIMITED = Integer.MAX_VALUE;

    interface Pace {
        /** Runs one window, and returns how many requests it had. */
        long run(Load load, int window) throws Exception;
    }

    /** In order: each starts with the cache that the one before has left. */
    static List<Scenario> of(Arm arm) {
        return switch (arm) {
            case CACHE_OFF -> List.of(warmActors("ingress-nocache", LONG_WARM_UP, UNLIMITED));
            case NO_EDGE -> List.of(warmActors("ingress-noedge", WARM_UP, UNLIMITED));
            case WITH_EDGE ->
                List.of(
                        warmActors("ingress-edge", WARM_UP, FEW.size()),
                        new Scenario(
                                "stress-ingress-post", FEW, false, 16 * 1024, WARM_UP.dividedBy(2), lasting(BRIEF), 0),
                        waking("stress-ingress-many-cold", MANY),
                        waking("stress-ingress-crowd-cold", CROWD),
                        // Last, by when the code that opens tunnels is compiled.
                        awake("stress-ingress-crowd-warm", CROWD, false),
                        awake("stress-ingress-crowd-skewed", CROWD, true),
                        awake("stress-ingress-many-warm", MANY, false));
        };
    }

    List<String> rows() {
        return List.of(rateRow(), p50Row(), p95Row(), cpuRow(), callsRow(), dialsRow());
    }

    String rateRow() {
        return id + "-rate";
    }

    String p50Row() {
        return id + "-p50";
    }

    String p95Row() {
        return id + "-p95";
    }

    String cpuRow() {
        return id + "-cpu";
    }

    String callsRow() {
        return id + "-calls";
    }

    String dialsRow() {
        return id + "-dials";
    }

    private static Scenario warmActors(String id, Duration warmUp, int maxCalls) {
        return new Scenario(id, FEW, false, 0, warmUp, lasting(FULL), maxCalls);
    }

    private static Scenario waking(String id, Group group) {
        return new Scenario(id, group, false, 0, Duration.ZERO, onceEach(group), group.size());
    }

    private static Scenario awake(String id, Group group, boolean skewed) {
        return new Scenario(id, group, skewed, 0, Duration.ZERO, lasting(BRIEF.multipliedBy(2)), 0);
    }

    private static Pace lasting(Duration total) {
        return (load, window) -> load.runFor(total.dividedBy(Turns.ROUNDS));
    }

    private static Pace onceEach(Group group) {
        // These shares add up to the whole, whatever the remainder.
        return (load, window) -> load.runTimes((group.size() + window) / Turns.ROUNDS);
    }
}
