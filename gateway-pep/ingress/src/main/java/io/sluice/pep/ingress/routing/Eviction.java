package io.sluice.pep.ingress.routing;

/** How a {@link Binding} failed at its worker. */
public enum Eviction {
    /** The worker said that it does not host the Actor. */
    STALE,
    /** The worker cut a connection or a stream. */
    RESET,
    /** The worker refused the connection, did not answer in time, or had another identity. */
    UNREACHABLE
}
