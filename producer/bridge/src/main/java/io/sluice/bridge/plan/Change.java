package io.sluice.bridge.plan;

import org.jspecify.annotations.Nullable;

/**
 * The net effect of one database transaction on one name. A stated row that is null does not exist; an unstated one is
 * as it was before.
 */
public record Change(
        boolean actorStated,
        @Nullable Row actor,
        boolean policyStated,
        @Nullable Row policy) {
    public static final Change NONE = new Change(false, null, false, null);
    public static final Change ABSENT = whole(null, null);

    /** Everything that the database holds for a name. */
    public static Change whole(@Nullable Row actor, @Nullable Row policy) {
        return new Change(true, actor, true, policy);
    }

    /** A new Actor has no policy but one that its own transaction wrote. */
    public Change insertActor(Row row) {
        return whole(row, policy);
    }

    public Change updateActor(Row row) {
        return new Change(true, row.over(actor), policyStated, policy);
    }

    public Change putPolicy(Row row) {
        return new Change(actorStated, actor, true, row.over(policy));
    }

    public Change deletePolicy() {
        return new Change(actorStated, actor, true, null);
    }

    /** Roughly the memory that this takes, for bounding batches. */
    public int bytes() {
        return bytes(actor) + bytes(policy);
    }

    private static int bytes(@Nullable Row row) {
        return 256 + (row == null || row.proto() == null ? 0 : row.proto().size());
    }
}
