package io.sluice.pep.client;

/** Why a lease ended before its holder closed it. */
public enum Revocation {
    /** Another generation took its place. */
    REPLACED,
    /** The Actor stopped running, was deleted, or lost its last document. */
    REMOVED,
    /** Its successor could not be read, and so grants nothing. */
    UNREADABLE,
    /** It could not be proved current within the staleness bound. */
    STALE,
    /** The client was closed. */
    SHUTDOWN
}
