package io.sluice.simulation;

import io.sluice.api.name.Uid;
import java.util.List;
import java.util.stream.Stream;

/** What the oracle holds to be one generation of a policy. Two generations are the same exactly if these are equal. */
record Grant(Uid actor, long run, List<Document> own, List<Document> shared) {
    record Document(Uid uid, long version, String host) {}

    /** The hosts that the policy allows, in the order of its rules. */
    List<String> hosts() {
        return Stream.concat(own.stream(), shared.stream()).map(Document::host).toList();
    }
}
