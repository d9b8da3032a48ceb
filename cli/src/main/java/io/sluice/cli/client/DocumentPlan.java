package io.sluice.cli.client;

import com.google.protobuf.CodedOutputStream;
import io.sluice.api.InvalidInputException;
import io.sluice.api.Limits;
import io.sluice.api.name.Uid;
import io.sluice.bridge.plan.Served;
import io.sluice.events.DocumentChange;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.RejectionDescription;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out the changes to one Actor's or one atespace's documents, and takes in each one that it makes. A document that
 * is already as intended is left out, unless a rejected record spoiled it.
 */
final class DocumentPlan {
    /** No less than the resolver stores beside a document's rules: its name, UID, times and version. */
    private static final int MAX_DOCUMENT_OVERHEAD = 256;

    private final String owner;
    private final Map<String, DocumentChange> documents = new HashMap<>();
    private final Set<String> spoiled;
    private final Set<String> intended = new HashSet<>();

    DocumentPlan(String owner, List<DocumentDescription> present, RejectionDescription rejection) {
        this.owner = owner;
        present.forEach(document -> documents.put(document.getName(), Served.stated(document)));
        spoiled = new HashSet<>(rejection.getSpoiledDocumentsList());
    }

    /** Whether there is or lately was such a document. */
    boolean knows(String document) {
        return documents.containsKey(document) || spoiled.contains(document);
    }

    /** Starts again for a namesake of the owner. */
    void clear() {
        documents.clear();
        spoiled.clear();
    }

    List<DocumentChange> change(Map<String, List<EgressRule>> put, Set<String> delete, Instant now) {
        intended.addAll(put.keySet());
        intended.addAll(delete);
        List<DocumentChange> changes = new ArrayList<>();
        for (String document : delete) {
            if (spoiled.remove(document) || rulesOf(document) != null) {
                changes.add(revise(document, true, List.of(), now));
            }
        }
        put.forEach((document, rules) -> {
            if (spoiled.remove(document) || !rules.equals(rulesOf(document))) {
                changes.add(revise(document, false, rules, now));
            }
        });
        if (!put.isEmpty()) {
            requireFit();
        }
        return changes;
    }

    /** Whether each document that was asked for is so in {@code actual}. */
    boolean holdsIn(DocumentPlan actual) {
        return intended.stream().allMatch(document -> Objects.equals(rulesOf(document), actual.rulesOf(document)));
    }

    /** Null if there is no such document. */
    private @Nullable List<EgressRule> rulesOf(String document) {
        DocumentChange present = documents.get(document);
        return present == null || present.deleted() ? null : present.rules();
    }

    private DocumentChange revise(String document, boolean deleted, List<EgressRule> rules, Instant now) {
        DocumentChange present = documents.get(document);
        DocumentChange next;
        if (present == null || present.deleted()) {
            Instant created = present == null ? now : Times.after(present.createdAt(), now);
            next = new DocumentChange(document, Uid.random(), created, 1, deleted, rules);
        } else {
            next = new DocumentChange(
                    document, present.uid(), present.createdAt(), present.version() + 1, deleted, rules);
        }
        documents.put(document, next);
        return next;
    }

    /** The resolver would reject this too, but only by leaving the owner with no access at all. */
    private void requireFit() {
        long bytes = 0;
        for (DocumentChange document : documents.values()) {
            bytes += MAX_DOCUMENT_OVERHEAD;
            for (EgressRule rule : document.rules()) {
                bytes += CodedOutputStream.computeMessageSize(EffectiveEgressPolicy.RULES_FIELD_NUMBER, rule);
            }
        }
        if (bytes > Limits.MAX_DOCUMENT_BYTES) {
            throw new InvalidInputException(
                    "",
                    "the documents of " + owner + " would take " + bytes + " bytes together, and the limit is "
                            + Limits.MAX_DOCUMENT_BYTES);
        }
    }
}
