package io.sluice.resolver.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.sluice.api.Limits;
import io.sluice.events.ActorState;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.state.StoredActor;
import io.sluice.proto.state.StoredDocument;
import io.sluice.proto.state.StoredLifecycle;
import io.sluice.proto.v1.ActorBinding;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out what is in force for an Actor: its rules, their generation and its worker. */
public final class Resolution {
    // 128 bits keep accidental collisions out of reach, at half the length in every xDS response.
    private static final int GENERATION_BYTES = 16;

    private Resolution() {}

    /**
     * The Actor's effective record, or null if it is not running or has a spoiled part.
     *
     * @param shared its atespace's documents, sorted by name
     */
    public static @Nullable EffectiveRecord resolve(StoredActor actor, List<StoredDocument> shared) {
        StoredLifecycle lifecycle = actor.getLifecycle();
        if (lifecycle.getRun() == 0 || actor.hasRejection()) {
            return null;
        }
        EffectiveRecord.Builder effective = EffectiveRecord.newBuilder().setUid(actor.getUid());
        if (lifecycle.hasWorker() && lifecycle.getState().equals(ActorState.RUNNING.name())) {
            effective.setBinding(ActorBinding.newBuilder()
                    .setActorUid(actor.getUid())
                    .setActorVersion(lifecycle.getVersion())
                    .setWorkerAddress(lifecycle.getWorker().getAddress())
                    .setWorkerSpiffeId(lifecycle.getWorker().getSpiffeId()));
        }
        if (!actor.hasBlock()) {
            addPolicy(effective, actor, shared);
        }
        EffectiveRecord record = effective.build();
        // An Actor's own documents always fit. With its atespace's they may not, and part of a policy is no policy.
        return record.getSerializedSize() <= Limits.MAX_RECORD_BYTES
                ? record
                : effective.clearGeneration().clearPolicy().build();
    }

    /** The digest is part of the stored format: changing it would give every running Actor a new generation. */
    private static void addPolicy(EffectiveRecord.Builder effective, StoredActor actor, List<StoredDocument> shared) {
        Hasher digest = Hashing.sha256().newHasher();
        putText(digest, actor.getUid()).putLong(actor.getLifecycle().getRun());
        // A gateway that sees a block and its lifting as one change must still cut the tunnels from before.
        if (actor.getUnblockedAt() != 0) {
            digest.putLong(-actor.getUnblockedAt());
        }
        ByteString policy = ByteString.EMPTY;
        boolean anyDocument = false;
        for (StoredDocument document : Iterables.concat(actor.getDocumentsList(), shared)) {
            if (document.getRejected()) {
                return;
            }
            if (!Parts.isDeleted(document)) {
                anyDocument = true;
                policy = policy.concat(document.getPolicy());
                putText(digest, document.getUid())
                        .putLong(document.getVersion())
                        .putInt(document.getPolicy().size())
                        .putBytes(document.getPolicy().asReadOnlyByteBuffer());
            }
        }
        if (anyDocument) {
            effective.setPolicy(policy);
            effective.setGeneration(HexFormat.of().formatHex(digest.hash().asBytes(), 0, GENERATION_BYTES));
        }
    }

    private static Hasher putText(Hasher digest, String text) {
        return digest.putInt(text.length()).putString(text, UTF_8);
    }
}
