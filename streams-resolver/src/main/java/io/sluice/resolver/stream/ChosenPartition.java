package io.sluice.resolver.stream;

import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntBiFunction;
import org.apache.kafka.streams.processor.StreamPartitioner;

/** Tells Kafka Streams a partition that is already known, in place of the hash of a key. */
record ChosenPartition<K, V>(ToIntBiFunction<K, V> choice) implements StreamPartitioner<K, V> {
    // Deprecated, but still the interface's only abstract method. The one that replaces it calls it by default.
    @Override
    @SuppressWarnings("removal")
    public Optional<Set<Integer>> partitions(String topic, K key, V value, int partitionCount) {
        return Optional.of(Set.of(choice.applyAsInt(key, value)));
    }
}
