package io.sluice.simulation;

import io.sluice.events.DocumentChange;
import io.sluice.events.Provenance;
import io.sluice.events.SharedMutation;
import java.time.Instant;
import java.util.List;

/** Makes up the changes to the documents that one atespace shares. */
final class SharedSource {
    final String atespace;

    private final Dice dice;
    private final Clock clock;
    private final DocumentSource documents;

    SharedSource(String atespace, Dice dice, Clock clock) {
        this.atespace = atespace;
        this.dice = dice;
        this.clock = clock;
        documents = new DocumentSource(atespace, dice);
    }

    /** The next mutation, or null for a value that cannot be decoded. */
    SharedMutation next() {
        return switch (dice.below(20)) {
            case 0 -> dice.oneIn(2) ? null : mutation(documents.putInvalid());
            case 1, 2, 3 -> mutation(documents.deleteOne());
            case 4, 5, 6 -> mutation(documents.contradictOne());
            case 7, 8, 9, 10 -> mutation(documents.putOne());
            case 11, 12, 13, 14 -> mutation(documents.all().isEmpty() ? documents.putOne() : documents.all());
            default -> mutation(documents.putSeveral());
        };
    }

    private SharedMutation mutation(List<DocumentChange> changes) {
        return new SharedMutation(
                atespace, changes, new Provenance("simulation", "", Instant.ofEpochMilli(clock.now())));
    }
}
