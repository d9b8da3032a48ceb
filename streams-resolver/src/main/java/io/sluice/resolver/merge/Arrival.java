package io.sluice.resolver.merge;

/**
 * Where and when a record reached its partition of the log. This is the only clock that the merge has, so a replay of
 * the log decides everything as the first pass did.
 */
public record Arrival(long offset, long logMillis) {
    /** The position from which the record is in force. */
    public long position() {
        return offset + 1;
    }
}
