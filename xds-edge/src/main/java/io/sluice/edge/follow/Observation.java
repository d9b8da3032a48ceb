package io.sluice.edge.follow;

import java.util.Map;

/**
 * The effective topic as Kafka described it, no earlier than {@code askedAtMillis}.
 *
 * @param tombstoneMillis its {@code delete.retention.ms}
 * @param highWatermarks the end of each partition whose leader answered. Unlike the last stable offset, it lies beyond
 *     whatever an open transaction hides
 */
record Observation(
        long askedAtMillis,
        String topicId,
        int partitionCount,
        long tombstoneMillis,
        Map<Integer, Long> highWatermarks) {}
