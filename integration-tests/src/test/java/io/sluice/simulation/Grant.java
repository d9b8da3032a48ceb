package io.sluice.simulation;

import io.sluice.api.name.Uid;
import java.util.List;

/** What the oracle holds to be one generation of a policy. Two generations are the same exactly if these are equal. */
record Grant(Uid actor, long run, List<Document> documents) {
    record Document(Uid uid, long version, String host) {}

    /** The hosts that the policy allows, in the order of its rules. */
    List<String> hosts() {
        return documents.stream().map(Document::host).toList();
    }
}
