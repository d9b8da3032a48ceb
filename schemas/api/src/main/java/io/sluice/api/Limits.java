package io.sluice.api;

/** Sizes that more than one stage has to agree on. */
public final class Limits {
    /** The most that a mutation, an Actor's stored state or an effective record may take: half of Kafka's default. */
    public static final int MAX_RECORD_BYTES = 512 * 1024;

    /** The most that one Actor's documents may take together. The rest of a record is for its bounded fields. */
    public static final int MAX_DOCUMENT_BYTES = MAX_RECORD_BYTES - 16 * 1024;

    private Limits() {}
}
