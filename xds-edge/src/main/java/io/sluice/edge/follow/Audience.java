package io.sluice.edge.follow;

import io.sluice.edge.stream.Change;
import io.sluice.edge.stream.Snapshot;
import java.util.List;

/** Whoever serves the store. It is called on the follower's thread, and may make that thread wait. */
public interface Audience {
    /** Takes over a snapshot, with the changes since the previous one. */
    void advance(Snapshot snapshot, List<Change> changes);

    /** Stops serving, and returns once every snapshot is closed. */
    void suspend(String reason);
}
