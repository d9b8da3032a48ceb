package io.sluice.resolver.merge;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import io.sluice.api.rule.Rules;
import io.sluice.events.DocumentChange;
import io.sluice.proto.state.StoredActor;
import io.sluice.proto.state.StoredDocument;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Merges an Actor's documents. Each name keeps its latest-created document, or the marker of its deletion. */
final class Documents {
    private Documents() {}

    /** All of the Actor's documents after the claim, by name, or null if it changes none. */
    static @Nullable Collection<StoredDocument> merge(StoredActor actor, Claim claim) {
        if (claim.mutation().documents().isEmpty()) {
            return null;
        }
        Map<String, StoredDocument> byName = new TreeMap<>();
        for (StoredDocument document : actor.getDocumentsList()) {
            byName.put(document.getName(), document);
        }
        boolean changed = false;
        for (DocumentChange change : claim.mutation().documents()) {
            StoredDocument next = merge(actor, byName.get(change.name()), change, claim);
            if (next != null) {
                byName.put(change.name(), next);
                changed = true;
            }
        }
        return changed ? byName.values() : null;
    }

    static long storedBytes(Collection<StoredDocument> documents) {
        long bytes = 0;
        for (StoredDocument document : documents) {
            bytes += CodedOutputStream.computeMessageSize(StoredActor.DOCUMENTS_FIELD_NUMBER, document);
        }
        return bytes;
    }

    private static @Nullable StoredDocument merge(
            StoredActor actor, @Nullable StoredDocument stored, DocumentChange change, Claim claim) {
        // As with an Actor, a deletion counts even in a rejected record: it has no content to distrust.
        boolean rejected = !change.deleted() && claim.rejectedDocuments().contains(change);
        StoredDocument.Builder next = StoredDocument.newBuilder()
                .setName(change.name())
                .setUid(change.uid().value())
                .setCreatedMicros(Claim.micros(change.createdAt()))
                .setVersion(change.version())
                .setRejected(rejected)
                .setStatedAt(Doubts.statedAt(actor, claim));
        if (stored != null) {
            if (stored.getUid().equals(next.getUid())) {
                if (!replaces(actor, stored, change, rejected, claim)) {
                    return null;
                }
                next.setCreatedMicros(stored.getCreatedMicros())
                        .setVersion(Math.max(stored.getVersion(), change.version()));
            } else if (!Precedence.succeeds(
                    next.getCreatedMicros(), next.getUid(), stored.getCreatedMicros(), stored.getUid())) {
                return null;
            }
        }
        if (rejected) {
            return next.build();
        }
        return change.deleted()
                ? next.setExpiresMillis(Markers.expiryOf(claim.arrival())).build()
                : next.setPolicy(encode(change)).build();
    }

    private static boolean replaces(
            StoredActor actor, StoredDocument stored, DocumentChange change, boolean rejected, Claim claim) {
        if (Parts.isDeleted(stored)) {
            return false;
        }
        if (change.deleted()) {
            // A deletion is final whatever its version, or the outcome would depend on which record came first.
            return true;
        }
        if (change.version() != stored.getVersion()) {
            return change.version() > stored.getVersion();
        }
        boolean same = stored.getRejected() ? rejected : encode(change).equals(stored.getPolicy());
        return Precedence.winsAtEqualVersion(claim, same, actor, stored.getStatedAt());
    }

    private static ByteString encode(DocumentChange change) {
        return EffectiveEgressPolicy.newBuilder()
                .addAllRules(Rules.withDefaults(change.rules()))
                .build()
                .toByteString();
    }
}
