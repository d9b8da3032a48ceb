package io.sluice.api.name;

/**
 * A place in one partition of the mutation log. State at this position reflects every record whose offset is below
 * {@code offset}, so a mutation written at offset 7 is in force from position 8.
 */
public record LogPosition(int partition, long offset) {
    @Override
    public String toString() {
        return partition + ":" + offset;
    }
}
