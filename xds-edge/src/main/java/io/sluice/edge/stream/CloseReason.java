package io.sluice.edge.stream;

/** Why an edge ended a stream. */
public enum CloseReason {
    /** The edge cannot serve now. The client should try another, or this one later. */
    UNAVAILABLE,
    /** The client may not read what it asked for. */
    FORBIDDEN,
    /** The client broke the protocol. */
    MALFORMED,
    /** The client asked for more than {@link StreamLimits} allows. */
    OVER_LIMIT,
    /** The client ended its side of the stream, or went away. */
    FINISHED
}
