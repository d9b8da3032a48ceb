package io.sluice.resolver.merge;

import io.sluice.proto.state.StoredActor;

/** Which of two statements wins. The same rules hold for Actors and for documents. */
final class Precedence {
    private Precedence() {}

    /** Whether one namesake succeeds another. The greater UID breaks a tie, so that arrival order never does. */
    static boolean succeeds(long createdMicros, String uid, long otherCreatedMicros, String otherUid) {
        return createdMicros == otherCreatedMicros ? uid.compareTo(otherUid) > 0 : createdMicros > otherCreatedMicros;
    }

    /** Whether a claim replaces a part of {@code actor} that is stored at the very version that it claims. */
    static boolean winsAtEqualVersion(Claim claim, boolean sameContent, StoredActor actor, long statedAt) {
        if (Doubts.covers(actor, claim)) {
            return false;
        }
        if (Parts.isInDoubt(actor, statedAt)) {
            // A duplicate of an old grant says nothing about what the unreadable record was meant to change.
            return claim.madeMicros() > actor.getDoubt().getSinceMicros();
        }
        return !sameContent;
    }
}
