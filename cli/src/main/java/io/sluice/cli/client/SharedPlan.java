package io.sluice.cli.client;

import io.sluice.cli.CommandException;
import io.sluice.events.DocumentChange;
import io.sluice.events.Provenance;
import io.sluice.events.SharedMutation;
import io.sluice.proto.directory.AtespaceDescription;
import io.sluice.proto.substrate.EgressRule;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a change to one of an atespace's shared documents into a mutation, filling in UIDs, times and versions. */
final class SharedPlan {
    private final String atespace;
    private final DocumentPlan documents;
    private final Instant doubtTime;

    /** An unreadable record spoils even an atespace without documents, until any mutation follows it. */
    private final boolean needsAnyMutation;

    SharedPlan(String atespace, AtespaceDescription present) {
        this.atespace = atespace;
        documents = documentsIn(present);
        doubtTime = Times.instant(present.getDoubtTime());
        needsAnyMutation = present.getRejection().getLifecycleSpoiled();
    }

    static CommandException noSuchDocument(String atespace, String document) {
        return CommandException.no("atespace " + atespace + " has no shared policy document named " + document);
    }

    /** The mutation that gives a document these rules, or deletes it if they are null. Null if it is so already. */
    @Nullable
    SharedMutation next(String document, @Nullable List<EgressRule> rules, Provenance provenance) {
        if (rules == null && !documents.knows(document) && !needsAnyMutation) {
            throw noSuchDocument(atespace, document);
        }
        Instant now = provenance.time().truncatedTo(ChronoUnit.MICROS);
        List<DocumentChange> changes = rules == null
                ? documents.change(Map.of(), Set.of(document), now)
                : documents.change(Map.of(document, rules), Set.of(), now);
        return changes.isEmpty() && !needsAnyMutation
                ? null
                : new SharedMutation(atespace, changes, Times.madeAfter(doubtTime, provenance));
    }

    /** Whether what was asked for is so in {@code present}. Another writer's change may have won instead. */
    boolean holdsIn(AtespaceDescription present) {
        return documents.holdsIn(documentsIn(present));
    }

    private DocumentPlan documentsIn(AtespaceDescription present) {
        return new DocumentPlan("atespace " + atespace, present.getDocumentsList(), present.getRejection());
    }
}
