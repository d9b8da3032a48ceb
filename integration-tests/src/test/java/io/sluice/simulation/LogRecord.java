package io.sluice.simulation;

import io.sluice.api.name.ActorName;
import io.sluice.events.Mutation;

/** One record of the mutation log. */
sealed interface LogRecord {
    record Heartbeat(long timeMillis) implements LogRecord {}

    /** A value that cannot be decoded, under an Actor's key. */
    record Garbage(ActorName actor) implements LogRecord {}

    record Decoded(Mutation mutation) implements LogRecord {}

    record Copy(SharedRecord original) implements LogRecord {}

    record Refresh(ActorName actor) implements LogRecord {}

    record NextSlice(long cause) implements LogRecord {}
}
