package io.sluice.simulation;

/** A protection that the simulation's own wiring leaves out, to show that a checker notices. */
enum Sabotage {
    NONE,
    /** A gateway looks up a second Actor along with the one whose traffic it saw. */
    PREFETCH,
    /** A gateway looks up whichever Actor now has the name on a certificate. */
    IGNORE_THE_UID,
    /** The resolver applies and publishes a mutation's documents one by one. */
    SPLIT_MUTATIONS,
    /** Removals never reach the client. */
    DROP_REMOVALS,
    /** Every response claims to come after all of the client's subscriptions, so an old push passes for an answer. */
    FORGE_NONCES,
    /** Each edge numbers generations in its own way. */
    VERSION_PER_EDGE,
    /** Neither end of a stream hears of the other's positions. */
    STRIP_POSITIONS,
    /** Every report of progress claims to be complete up to the present. */
    FORGE_PROGRESS,
    /** A gateway's cache has no limit. */
    LIFT_THE_CACHE_LIMIT,
    /** An edge is always told that there is room to send. */
    IGNORE_BACK_PRESSURE,
    /** A resolver's offsets survive a crash that its state and output do not. */
    COMMIT_OFFSETS_FIRST,
    /** A resolver takes every copy of a shared mutation for a new one. */
    REAPPLY_COPIES,
    /** A resolver's marks follow its heartbeats, whatever fan-out is unfinished. */
    IGNORE_FAN_OUT,
    /** How far a fan-out has got does not survive a crash. */
    FORGET_FAN_OUT,
    /** An edge resumes from its store although tombstones that it had not read are gone. */
    MISS_TOMBSTONES
}
