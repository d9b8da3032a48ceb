package io.sluice.chaos;

import static io.sluice.chaos.Event.NEVER;
import static io.sluice.chaos.Event.NO_POLICY;
import static io.sluice.chaos.Event.UNREAD;
import static io.sluice.chaos.Fault.Kind.BLACK_HOLE;
import static io.sluice.chaos.Fault.Kind.SIGKILL;
import static io.sluice.chaos.Fault.Kind.SIGSTOP;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.chaos.Event.Calm;
import io.sluice.chaos.Event.Entry;
import io.sluice.chaos.Event.Injection;
import io.sluice.chaos.Event.Reading;
import io.sluice.chaos.Event.Refusal;
import io.sluice.chaos.Event.Tunnel;
import io.sluice.chaos.Event.Write;
import io.sluice.chaos.Fault.Kind;
import io.sluice.chaos.Node.Tier;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Each checker on small histories, in which times are seconds, the bound is 20, and version 1 is granted at 0. */
class CheckersTest {
    private static final String ACTOR = "actor";
    private static final Node GATEWAY = new Node(Tier.GATEWAY, 0);
    private static final Node OTHER_GATEWAY = new Node(Tier.GATEWAY, 1);
    private static final Node EDGE = new Node(Tier.EDGE, 0);
    private static final Node OTHER_EDGE = new Node(Tier.EDGE, 1);
    private static final Node RESOLVER = new Node(Tier.RESOLVER, 0);
    private static final Node OTHER_RESOLVER = new Node(Tier.RESOLVER, 1);

    @Nested
    class AccessAfterTheBound {
        private final Checker checker = new NoAccessAfterTheBound();

        @Test
        void aRevokedVersionMayCarryBytesUntilTheBoundAndNoLonger() {
            passes(checker, grant(2, 10), held(1, 1, 30));
            fails(checker, grant(2, 10), held(1, 1, 32));
            fails(checker, suspend(2, 10), held(1, 1, 32));
        }

        @Test
        void aSharedChangeHasTheSameBoundHoweverLongItsFanOutTakes() {
            passes(checker, share(2, 10, ACTOR), held(1, 1, 30));
            fails(checker, share(2, 10, ACTOR), held(1, 1, 32));
        }

        @Test
        void anAdmissionGetsNoneOfTheTimeAllowedForACut() {
            fails(checker, grant(2, 10), new Tunnel(GATEWAY, ACTOR, 1, 30_100, 30_200, 30_300, NEVER));
        }

        @Test
        void theBoundRunsFromTheAcknowledgement() {
            passes(checker, new Write(ACTOR, 2, true, 10_000, 40_000), held(1, 1, 55));
        }

        @Test
        void onlyItsOwnPauseLetsAGatewayCutLateAndThenOnlyAsItWakes() {
            passes(checker, grant(2, 10), fault(SIGSTOP, GATEWAY, 5, 40), held(1, 1, 40));
            fails(checker, grant(2, 10), fault(SIGSTOP, GATEWAY, 5, 40), held(1, 1, 42));
            fails(checker, grant(2, 10), fault(SIGSTOP, GATEWAY, 35, 40), held(1, 1, 40));
            fails(checker, grant(2, 10), fault(SIGSTOP, OTHER_GATEWAY, 5, 40), held(1, 1, 40));
        }

        @Test
        void aVersionThatWasNeverGrantedAdmitsNothing() {
            fails(checker, held(2, 1, 2));
            fails(checker, suspend(2, 1), held(2, 2, 3));
        }
    }

    @Nested
    class StepBackwards {
        private final Checker checker = new NoStepBackwards();

        @Test
        void aGatewayMaySkipVersionsButNotReturnToOne() {
            passes(checker, grant(2, 1), grant(3, 2), held(1, 3, 4), held(3, 5, 6), held(3, 7, 8));
            fails(checker, grant(2, 1), held(2, 3, 4), held(1, 5, 6));
        }

        @Test
        void aDenialShowsThatTheSuspensionWasSeen() {
            passes(checker, suspend(2, 2), grant(3, 4), held(1, 1, 2), refusal(403, 3), held(3, 5, 6));
            fails(checker, suspend(2, 2), held(1, 1, 2), refusal(403, 3), held(1, 5, 6));
        }

        @Test
        void aDenialNeedsASuspensionLaterThanTheVersionSeen() {
            fails(checker, suspend(2, 1), grant(3, 2), held(3, 3, 4), refusal(403, 5));
            passes(checker, suspend(2, 1), grant(3, 2), held(3, 3, 4), refusal(503, 5));
        }

        @Test
        void onlyItsOwnRestartLetsAGatewayForget() {
            passes(checker, grant(2, 1), held(2, 3, 4), fault(SIGKILL, GATEWAY, 4, 5), held(1, 6, 7));
            fails(checker, grant(2, 1), held(2, 3, 4), fault(SIGKILL, OTHER_GATEWAY, 4, 5), held(1, 6, 7));
            fails(checker, grant(2, 1), held(2, 3, 4), fault(SIGSTOP, GATEWAY, 4, 5), held(1, 6, 7));
            fails(checker, grant(2, 1), fault(SIGKILL, GATEWAY, 1, 2), held(2, 3, 4), held(1, 6, 7));
        }
    }

    @Nested
    class LostMutation {
        private final Checker checker = new NoLostMutation();

        @Test
        void everyNodeEndsOnTheHighestVersionWhicheverWasSentLast() {
            assertThat(audit(ACTOR, 3, 3, grant(3, 1), grant(2, 2))).isEmpty();
            assertThat(audit(ACTOR, 3, 2, grant(3, 1), grant(2, 2))).containsExactly("edge-0 holds 2 for actor, not 3");
        }

        @Test
        void aLostSuspensionIsFound() {
            assertThat(audit(ACTOR, NO_POLICY, NO_POLICY, suspend(2, 1))).isEmpty();
            assertThat(audit(ACTOR, NO_POLICY, 1, suspend(2, 1))).hasSize(1);
        }

        @Test
        void anActorThatAFanOutMissedIsFound() {
            assertThat(audit(ACTOR, 2, 2, share(2, 1, ACTOR))).isEmpty();
            assertThat(audit(ACTOR, 2, 1, share(2, 1, ACTOR))).hasSize(1);
        }

        @Test
        void aLaterEntryDoesNotHideALostOne() {
            Event[] entries = {new Entry("ledger", 0, 1), new Entry("ledger", 1, 2)};
            assertThat(audit("ledger", 0b11, 0b11, entries)).isEmpty();
            assertThat(audit("ledger", 0b11, 0b10, entries)).hasSize(1);
        }

        @Test
        void aNodeThatWasNotReadDoesNotPass() {
            assertThat(checker.violations(history())).hasSize(6);
        }

        private List<String> audit(String actor, int elsewhere, int atEdge, Event... events) {
            History history = new History(Shape.FULL);
            Stream.of(events).forEach(history::add);
            Stream.of(RESOLVER, OTHER_RESOLVER, EDGE, OTHER_EDGE, GATEWAY, OTHER_GATEWAY)
                    .forEach(node -> history.add(new Reading(node, actor, node.equals(EDGE) ? atEdge : elsewhere)));
            return checker.violations(history);
        }
    }

    @Nested
    class CutWithoutCause {
        private final Checker checker = new NoCutWithoutCause();

        @Test
        void aNewGenerationIsACauseOnceItHasBeenSent() {
            fails(checker, cut(1, 10));
            passes(checker, grant(2, 9), cut(1, 10));
            fails(checker, grant(2, 11), cut(1, 10));
            fails(checker, grant(2, 1), cut(2, 10));
        }

        @Test
        void aSharedChangeIsACauseOnceAndOnlyInItsAtespace() {
            passes(checker, share(2, 9, ACTOR), cut(1, 10));
            fails(checker, share(2, 1, ACTOR), cut(2, 10));
            fails(checker, share(2, 9, "another"), cut(1, 10));
        }

        @Test
        void aTunnelCutWhileOpeningNeedsARecentChange() {
            Tunnel opening = new Tunnel(GATEWAY, ACTOR, UNREAD, 50_000, 50_010, 50_000, 50_020);
            passes(checker, grant(2, 49), opening);
            fails(checker, grant(2, 5), opening);
        }

        @Test
        void onlyItsOwnGatewaysDeathIsACauseAndAShortPauseIsNone() {
            passes(checker, fault(SIGKILL, GATEWAY, 10, 11), cut(1, 10));
            fails(checker, fault(SIGKILL, OTHER_GATEWAY, 10, 11), cut(1, 10));
            fails(checker, fault(SIGKILL, EDGE, 10, 11), cut(1, 10));
            fails(checker, fault(SIGSTOP, GATEWAY, 5, 10), cut(1, 10));
        }

        @Test
        void stalenessIsACauseOnlyOnceAStallHasLastedAboutTheBound() {
            Injection isolation = fault(BLACK_HOLE, GATEWAY, 10, 40, EDGE, OTHER_EDGE);
            passes(checker, isolation, cut(1, 29));
            fails(checker, isolation, cut(1, 25));
        }

        @Test
        void aFaultThatLeavesAStandInIsNoCauseHoweverLong() {
            fails(checker, fault(SIGSTOP, EDGE, 10, 40), cut(1, 29));
            fails(checker, fault(BLACK_HOLE, GATEWAY, 10, 40, EDGE), cut(1, 29));
            fails(checker, fault(SIGSTOP, RESOLVER, 10, 40), cut(1, 29));
            passes(checker, fault(SIGSTOP, EDGE, 10, 40), fault(BLACK_HOLE, GATEWAY, 10, 40, OTHER_EDGE), cut(1, 29));
            passes(checker, fault(SIGSTOP, RESOLVER, 10, 40), fault(SIGSTOP, OTHER_RESOLVER, 10, 40), cut(1, 29));
        }

        @Test
        void aStallEndsWithCalmOrWhenRecoveryIsOverdue() {
            Injection broker = fault(SIGKILL, new Node(Tier.BROKER, 0), 10, 12);
            passes(checker, broker, cut(1, 29));
            fails(checker, broker, new Calm(20_000), cut(1, 29));
            fails(checker, broker, cut(1, 45));
        }
    }

    @Test
    void aRunInWhichNothingHappenedIsVacuous() {
        assertThat(new Summary(history(fault(SIGSTOP, EDGE, 1, 2))).shortfalls())
                .anyMatch(line -> line.contains("download"))
                .anyMatch(line -> line.contains("revocations"))
                .anyMatch(line -> line.contains("shared document"))
                .anyMatch(line -> line.contains("staleness cuts"));
    }

    private static void passes(Checker checker, Event... events) {
        assertThat(checker.violations(history(events))).isEmpty();
    }

    private static void fails(Checker checker, Event... events) {
        assertThat(checker.violations(history(events))).hasSize(1);
    }

    private static History history(Event... events) {
        History history = new History(Shape.FULL);
        history.add(grant(1, 0));
        Stream.of(events).forEach(history::add);
        return history;
    }

    private static Write grant(int version, long at) {
        return new Write(ACTOR, version, true, at * 1000, at * 1000);
    }

    private static Write suspend(int version, long at) {
        return new Write(ACTOR, version, false, at * 1000, at * 1000);
    }

    private static Event share(int version, long at, String actor) {
        return new Event.SharedWrite(List.of(actor), version, true, at * 1000, at * 1000);
    }

    private static Tunnel held(int version, long from, long until) {
        return new Tunnel(GATEWAY, ACTOR, version, from * 1000, from * 1000, until * 1000, NEVER);
    }

    private static Tunnel cut(int version, long at) {
        return new Tunnel(GATEWAY, ACTOR, version, 2000, 2000, at * 1000, at * 1000);
    }

    private static Refusal refusal(int status, long at) {
        return new Refusal(GATEWAY, ACTOR, status, at * 1000, at * 1000);
    }

    private static Injection fault(Kind kind, Node target, long start, long end, Node... peers) {
        return new Injection(new Fault(kind, target, List.of(peers)), start * 1000, end * 1000);
    }
}
