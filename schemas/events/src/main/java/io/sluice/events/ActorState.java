package io.sluice.events;

/** Substrate's Actor states, and {@link #DELETED} for an Actor that no longer exists. */
public enum ActorState {
    RESUMING,
    RUNNING,
    SUSPENDING,
    SUSPENDED,
    CRASHED,
    DELETING,
    REVERTING,
    DELETED;

    /** Whether the Actor may use the network. A resuming one may, because a booting workload can need it. */
    public boolean isRunning() {
        return this == RUNNING || this == RESUMING;
    }
}
