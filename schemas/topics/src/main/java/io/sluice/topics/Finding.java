package io.sluice.topics;

/**
 * One thing that is wrong with a deployment's Kafka, in one line.
 *
 * @param fatal whether Sluice could enforce the wrong policy or stop working; the rest cost speed or resilience
 */
public record Finding(boolean fatal, String message) {}
