package io.sluice.pep.client;

import io.sluice.api.name.Generation;
import io.sluice.proto.substrate.EgressRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An Actor's policy as an edge serves it.
 *
 * @param generation null when the Actor has no policy resource
 */
public record PolicyUpdate(@Nullable Generation generation, List<EgressRule> rules) {
    static final PolicyUpdate ABSENT = new PolicyUpdate(null, List.of());

    public PolicyUpdate {
        rules = List.copyOf(rules);
    }
}
