package io.sluice.events;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.base.CharMatcher;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.Authors;
import io.sluice.api.name.Labels;
import io.sluice.api.name.Uid;
import io.sluice.api.rule.Host;
import io.sluice.api.rule.Rules;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What makes a mutation valid. Each check throws an {@link InvalidInputException} that names the first fault. */
public final class Mutations {
    private static final Instant END_OF_TIME = Instant.parse("9999-12-31T23:59:59Z");
    // The limit that the SPIFFE standard sets.
    private static final int MAX_SPIFFE_ID_CHARS = 2048;
    private static final CharMatcher VISIBLE_ASCII = CharMatcher.inRange('!', '~');

    private record DocumentKey(String name, Uid uid) {}

    private Mutations() {}

    /** Checks the envelope, the lifecycle and every document. */
    public static void validate(Mutation mutation) {
        validateEnvelope(mutation);
        Lifecycle lifecycle = mutation.lifecycle();
        if (lifecycle != null) {
            try {
                validateLifecycle(lifecycle);
            } catch (InvalidInputException e) {
                throw e.within("lifecycle");
            }
        }
        validateDocuments(mutation.documents());
    }

    public static void validate(SharedMutation mutation) {
        validateProvenance(mutation.provenance());
        refuseRepeats(mutation.documents());
        validateDocuments(mutation.documents());
    }

    /** Checks what belongs to no one part: the creation time, the provenance, and that no document comes twice. */
    public static void validateEnvelope(Mutation mutation) {
        requireTime("created_at", mutation.createdAt());
        validateProvenance(mutation.provenance());
        refuseRepeats(mutation.documents());
    }

    public static void validateLifecycle(Lifecycle lifecycle) {
        requireVersion(lifecycle.version());
        Worker worker = lifecycle.worker();
        if (worker != null) {
            requireAddress(worker.address());
            requireSpiffeId(worker.spiffeId());
        }
    }

    public static void validateDocument(DocumentChange document) {
        Labels.require("name", document.name());
        requireTime("created_at", document.createdAt());
        requireVersion(document.version());
        if (document.deleted() && !document.rules().isEmpty()) {
            throw new InvalidInputException("rules", "must be empty in a deletion");
        }
        Rules.validate(document.rules());
    }

    /** Checks that a valid mutation fits in one record, by encoding it. Serializing it makes the same check. */
    public static void validateSize(Mutation mutation) {
        MutationWriter.encode(mutation);
    }

    public static void validateSize(SharedMutation mutation) {
        MutationWriter.encode(mutation);
    }

    private static void validateProvenance(Provenance provenance) {
        Labels.require("provenance.source", provenance.source());
        requireTime("provenance.time", provenance.time());
        Authors.require("provenance.author", provenance.author());
    }

    private static void validateDocuments(List<DocumentChange> documents) {
        for (int i = 0; i < documents.size(); i++) {
            try {
                validateDocument(documents.get(i));
            } catch (InvalidInputException e) {
                throw e.within("documents[" + i + "]");
            }
        }
    }

    /** A name may come twice under different UIDs: that is how one mutation deletes a document and makes it anew. */
    private static void refuseRepeats(List<DocumentChange> documents) {
        Set<DocumentKey> seen = new HashSet<>();
        for (int i = 0; i < documents.size(); i++) {
            DocumentChange document = documents.get(i);
            if (!seen.add(new DocumentKey(document.name(), document.uid()))) {
                throw new InvalidInputException(
                        "documents[" + i + "].name", quote(document.name()) + " comes twice with the same UID");
            }
        }
    }

    private static void requireVersion(long version) {
        if (version < 1) {
            throw new InvalidInputException("version", "must be at least 1, and is " + version);
        }
    }

    private static void requireTime(String field, Instant time) {
        if (time.isBefore(Instant.EPOCH) || time.isAfter(END_OF_TIME)) {
            throw new InvalidInputException(field, "must be in the years 1970 to 9999, and is " + time);
        }
    }

    private static void requireAddress(String address) {
        // Substrate gives a pod's IPv6 address without brackets.
        if (Host.parseAuthority(address) == null && Host.parseAuthority("[" + address + "]") == null) {
            throw new InvalidInputException(
                    "worker.address", quote(address) + " must be an IP address or a host name, with or without a port");
        }
    }

    private static void requireSpiffeId(String id) {
        boolean wellFormed =
                id.startsWith("spiffe://") && id.length() <= MAX_SPIFFE_ID_CHARS && VISIBLE_ASCII.matchesAllOf(id);
        if (!id.isEmpty() && !wellFormed) {
            throw new InvalidInputException("worker.spiffe_id", quote(id) + " must be a spiffe:// URI, or empty");
        }
    }
}
