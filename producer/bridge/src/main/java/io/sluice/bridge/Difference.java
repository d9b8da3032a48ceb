package io.sluice.bridge;

import io.sluice.api.name.ActorName;

/**
 * One way in which what is served for an Actor departs from the database.
 *
 * @param description one line for people, without the Actor's name
 */
public record Difference(ActorName actor, String description) {
    @Override
    public String toString() {
        return actor + ": " + description;
    }
}
