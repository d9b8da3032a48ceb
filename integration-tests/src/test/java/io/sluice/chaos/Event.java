package io.sluice.chaos;

import java.util.List;
import java.util.stream.Stream;

/** Something that happened in a run. Times are milliseconds since the run began, on the one clock of the harness. */
sealed interface Event {
    /** The time of something that did not happen. It is later than any other. */
    long NEVER = Long.MAX_VALUE;

    /** What is read of an Actor that has no policy in force. */
    int NO_POLICY = -1;

    /** What is known of the version of a tunnel that ended before it could be read. */
    int UNREAD = -2;

    /**
     * A producer set out to publish a new version of an Actor. Each version is a generation of its own.
     *
     * @param grants false if it suspends the Actor
     */
    record Write(String actor, int version, boolean grants, long sent, long acknowledged) implements Event {}

    /**
     * A producer set out to publish a new version of the one document that some Actors have, which their atespace shares.
     *
     * @param grants false if it deletes the document
     */
    record SharedWrite(List<String> actors, int version, boolean grants, long sent, long acknowledged)
            implements Event {
        /** Each Actor is held to the same promises as if the document were its own. */
        Stream<Write> forEachActor() {
            return actors.stream().map(actor -> new Write(actor, version, grants, sent, acknowledged));
        }
    }

    /** A document that sets one bit of a ledger Actor's number, and that nothing later restates, was acknowledged. */
    record Entry(String actor, int bit, long acknowledged) implements Event {}

    /** A CONNECT was not let through. The status is zero if the gateway gave no answer. */
    record Refusal(Node gateway, String actor, int status, long dialled, long answered) implements Event {}

    /**
     * A CONNECT was let through.
     *
     * @param lastAccess the latest time at which something that then crossed the gateway had yet to be sent
     * @param cut {@link #NEVER} if the client closed the tunnel itself
     */
    record Tunnel(Node gateway, String actor, int version, long dialled, long admitted, long lastAccess, long cut)
            implements Event {}

    /** A fault was in force. One that ends a process lasts until the next process is launched. */
    record Injection(Fault fault, long start, long end) implements Event {}

    /** Every fault had been healed, every node was ready, and every gateway reported a current view. */
    record Calm(long time) implements Event {}

    /** The number that a node held for an Actor once the load had stopped and the cluster was calm. */
    record Reading(Node node, String actor, int number) implements Event {}
}
