package io.sluice.events;

import io.sluice.api.name.ActorIdentity;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One atomic change to one Actor. It carries state and versions rather than differences, so it may be published late,
 * twice or out of order. Times travel with microsecond precision.
 *
 * @param createdAt when the Actor was created, which orders it among its namesakes
 */
public record Mutation(
        ActorIdentity actor,
        Instant createdAt,
        @Nullable Lifecycle lifecycle,
        List<DocumentChange> documents,
        Provenance provenance) {
    public Mutation {
        documents = List.copyOf(documents);
    }
}
