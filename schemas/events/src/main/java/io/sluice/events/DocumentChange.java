package io.sluice.events;

import io.sluice.api.name.Uid;
import io.sluice.proto.substrate.EgressRule;
import java.time.Instant;
import java.util.List;

/**
 * One policy document at one of its source's versions, or its deletion, which is final for that UID.
 *
 * @param createdAt orders this document among its namesakes
 */
public record DocumentChange(
        String name, Uid uid, Instant createdAt, long version, boolean deleted, List<EgressRule> rules) {
    /** The name of the only document that Substrate gives an Actor. */
    public static final String DEFAULT_NAME = "default";

    public DocumentChange {
        rules = List.copyOf(rules);
    }

    public static DocumentChange put(String name, Uid uid, Instant createdAt, long version, List<EgressRule> rules) {
        return new DocumentChange(name, uid, createdAt, version, false, rules);
    }

    public static DocumentChange delete(String name, Uid uid, Instant createdAt, long version) {
        return new DocumentChange(name, uid, createdAt, version, true, List.of());
    }
}
