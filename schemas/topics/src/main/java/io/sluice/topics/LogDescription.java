package io.sluice.topics;

/**
 * The mutation log as it is now.
 *
 * @param logId its Kafka topic ID, which changes if the topic is deleted and made again
 */
public record LogDescription(String logId, int partitionCount) {}
