package io.sluice.resolver.stream;

import static java.util.Objects.requireNonNull;

import io.sluice.events.Mutation;
import io.sluice.events.SharedMutation;
import io.sluice.resolver.merge.Arrival;
import io.sluice.resolver.shared.Atespaces;
import io.sluice.resolver.store.ActorStore;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.resolver.store.StoreTable;
import io.sluice.topics.LogDescription;
import io.sluice.topics.Topics;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * One source, one processor with one store, and three sinks. The source hands over raw bytes, so that bad input reaches
 * the processor with its key.
 *
 * @param partitions one status for each partition of the log
 * @param stopping released when the resolver stops, to end any wait for the registry
 */
record ResolverTopology(
        Topics topics,
        LogDescription log,
        Supplier<Deserializer<Mutation>> deserializers,
        Supplier<Deserializer<SharedMutation>> sharedDeserializers,
        List<PartitionStatus> partitions,
        Copies copies,
        CountDownLatch stopping,
        StreamMetrics metrics) {
    private static final String SOURCE = "log";
    private static final String PROCESSOR = "resolve";
    // A revocation may wait behind one slice of every partition, since one thread may run them all.
    private static final int REFRESHES_PER_COMMIT = 640;
    private static final int MIN_SLICE = 8;

    Topology build() {
        Topology topology = new Topology()
                .addSource(
                        AutoOffsetReset.earliest(),
                        SOURCE,
                        new ByteArrayDeserializer(),
                        new ByteArrayDeserializer(),
                        topics.actorMutations())
                .addProcessor(PROCESSOR, () -> new Task(this), SOURCE)
                .addStateStore(
                        Stores.keyValueStoreBuilder(
                                Stores.persistentKeyValueStore(topics.resolverStore()),
                                Serdes.Bytes(),
                                Serdes.ByteArray()),
                        PROCESSOR);
        addSink(topology, Outputs.EFFECTIVE_SINK, topics.effective());
        addSink(topology, Outputs.REJECTED_SINK, topics.rejected());
        addSink(topology, Outputs.LOG_SINK, topics.actorMutations());
        return topology;
    }

    private static void addSink(Topology topology, String name, String topic) {
        Serializer<Outgoing> values = (_, value) -> value.bytes();
        StreamPartitioner<byte[], Outgoing> partitioner = new ChosenPartition<>((key, value) -> value.partition());
        topology.addSink(name, topic, new ByteArraySerializer(), values, partitioner, PROCESSOR);
    }

    private LogProcessor open(ProcessorContext<byte[], Outgoing> context) {
        int partition = context.taskId().partition();
        if (partition >= log.partitionCount()) {
            throw new UnusableLogException("%s has at least %d partitions, but had %d when the resolver started"
                    .formatted(topics.actorMutations(), partition + 1, log.partitionCount()));
        }
        ActorStore store = new ActorStore(context.getStateStore(topics.resolverStore()));
        Completeness completeness = new Completeness(log, topics.actorMutations(), store.checkpoint());
        MutationReader reader = new MutationReader(
                topics.actorMutations(),
                deserializers.get(),
                sharedDeserializers.get(),
                stopping,
                metrics.registryRetries());
        Atespaces atespaces = new Atespaces(
                new StoreTable(context.getStateStore(topics.resolverStore())),
                Math.max(MIN_SLICE, REFRESHES_PER_COMMIT / log.partitionCount()));
        PartitionStatus status = partitions.get(partition);
        status.open();
        return new LogProcessor(
                partition,
                store,
                atespaces,
                completeness,
                reader,
                new Outputs(context, partition, copies),
                status,
                metrics);
    }

    /** Kafka Streams may open and close one processor many times. Each time gets a new {@link LogProcessor}. */
    private static final class Task implements Processor<byte[], byte[], byte[], Outgoing> {
        private final ResolverTopology topology;
        private @Nullable ProcessorContext<byte[], Outgoing> context;
        private @Nullable LogProcessor processor;

        Task(ResolverTopology topology) {
            this.topology = topology;
        }

        @Override
        public void init(ProcessorContext<byte[], Outgoing> context) {
            this.context = context;
            processor = topology.open(context);
        }

        @Override
        public void process(Record<byte[], byte[]> record) {
            long offset = requireNonNull(context).recordMetadata().orElseThrow().offset();
            requireNonNull(processor).process(record, new Arrival(offset, record.timestamp()));
            CommitTiming.ofThisThread().processed(this::commit);
        }

        /** A poll may have closed the task meanwhile, or made it a standby, which cannot be asked to commit. */
        private void commit() {
            if (processor != null) {
                requireNonNull(context).commit();
            }
        }

        @Override
        public void close() {
            if (processor != null) {
                processor.close();
                processor = null;
            }
        }
    }
}
