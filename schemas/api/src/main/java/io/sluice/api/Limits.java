package io.sluice.api;

/** Sizes that more than one stage has to agree on. */
public final class Limits {
    /** The most that a mutation, an Actor's stored state or an effective record may take: half of Kafka's default. */
    public static final int MAX_RECORD_BYTES = 512 * 1024;

    private Limits() {}
}
