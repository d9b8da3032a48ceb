package io.sluice.resolver.stream;

/**
 * Decides whether a stream makes the rejected or forwarded copy of a log record, or the fan-out that follows from
 * it. Every epoch reads the whole log, but they share the topics that the copies go to. Called on stream threads.
 */
@FunctionalInterface
public interface Copies {
    boolean isOwed(int partition, long offset);
}
