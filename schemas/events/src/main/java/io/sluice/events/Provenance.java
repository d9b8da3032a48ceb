package io.sluice.events;

import java.time.Instant;

/**
 * Where a mutation came from.
 *
 * @param source the system that owns the Actor, as a DNS label
 * @param author who asked for the change, in the source's own terms; may be empty
 * @param time when the source made the change
 */
public record Provenance(String source, String author, Instant time) {}
