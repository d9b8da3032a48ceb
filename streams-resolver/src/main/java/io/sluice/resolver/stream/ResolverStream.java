package io.sluice.resolver.stream;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.events.Mutation;
import io.sluice.events.MutationDeserializer;
import io.sluice.events.RegistryUnavailableException;
import io.sluice.events.SharedMutationDeserializer;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.resolver.store.StoreReader;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.LogDescription;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This instance's share of the Kafka Streams application. Safe for any thread. */
public final class ResolverStream implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ResolverStream.class);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(15);

    private final KafkaStreams streams;
    private final String storeName;
    private final HostAndPort self;
    private final List<PartitionStatus> partitions;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CompletableFuture<Void> terminated = new CompletableFuture<>();

    public ResolverStream(StreamSettings settings, LogDescription log, Copies copies, MeterRegistry registry) {
        KafkaSettings kafka = settings.kafka();
        storeName = kafka.topics().resolverStore();
        self = settings.self();
        partitions = Stream.generate(PartitionStatus::new)
                .limit(log.partitionCount())
                .toList();
        SharedMutationDeserializer shared = sharedDeserializer(kafka);
        ResolverTopology topology = new ResolverTopology(
                kafka.topics(),
                log,
                () -> deserializer(kafka),
                () -> shared,
                partitions,
                copies,
                stopping,
                StreamMetrics.in(registry));
        streams = new KafkaStreams(
                topology.build(), settings.toConfig(log.partitionCount()), new StreamClients(kafka, partitions));
    }

    public void start() {
        streams.setUncaughtExceptionHandler(failure -> {
            if (Setbacks.isPassing(failure)) {
                return StreamThreadExceptionResponse.REPLACE_THREAD;
            }
            fail(failure);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.setStateListener((state, previous) -> {
            if (state == KafkaStreams.State.ERROR) {
                fail(new IllegalStateException("the resolver's stream has stopped"));
            }
        });
        streams.start();
    }

    /** Completes once closed, or fails with what stopped the stream. */
    public CompletableFuture<Void> terminated() {
        return terminated.copy();
    }

    /** Whether every task assigned to this instance is restored and processing. */
    public boolean isRunning() {
        return !terminated.isDone() && streams.state() == KafkaStreams.State.RUNNING;
    }

    /** The status of each partition of the log, in order. */
    public List<PartitionStatus> partitions() {
        return partitions;
    }

    /** The store of a partition. It, or a read from it, throws {@code InvalidStateStoreException} unless active here. */
    public StoreReader reader(int partition) {
        return new StoreReader(streams.store(
                StoreQueryParameters.fromNameAndType(storeName, QueryableStoreTypes.<Bytes, byte[]>keyValueStore())
                        .withPartition(partition)));
    }

    /** Where the other instances reach this one. */
    public HostAndPort self() {
        return self;
    }

    /** The other instance that a partition is assigned to, or null if it is this one or is not known. */
    public @Nullable HostAndPort remoteOwner(int partition) {
        StreamPartitioner<Integer, Object> itself = new ChosenPartition<>((key, value) -> key);
        KeyQueryMetadata metadata = streams.queryMetadataForKey(storeName, partition, itself);
        if (metadata == null || metadata.activeHost().port() < 0) {
            return null;
        }
        HostAndPort owner = HostAndPort.fromParts(
                metadata.activeHost().host(), metadata.activeHost().port());
        return owner.equals(self) ? null : owner;
    }

    @Override
    public void close() {
        stopping.countDown();
        // By default the partitions would stay with this instance until its session timed out.
        streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
                .withTimeout(CLOSE_TIMEOUT));
        terminated.complete(null);
    }

    /** Reports that this instance can no longer work, unless it is stopping anyway. */
    public void fail(Throwable failure) {
        if (stopping.getCount() > 0) {
            terminated.completeExceptionally(Throwables.getCausalChain(failure).stream()
                    .filter(UnusableLogException.class::isInstance)
                    .findFirst()
                    .orElse(failure));
        }
    }

    /** Every task meets a shared mutation at the same moment, and revocations would wait while each asked the registry. */
    static SharedMutationDeserializer sharedDeserializer(KafkaSettings kafka) {
        SharedMutationDeserializer deserializer = new SharedMutationDeserializer();
        deserializer.configure(kafka.properties(), false);
        try {
            deserializer.preload(kafka.topics().policyMutations());
        } catch (RegistryUnavailableException e) {
            LOG.debug("The first shared mutation will have to wait for its schema", e);
        }
        return deserializer;
    }

    static Deserializer<Mutation> deserializer(KafkaSettings kafka) {
        Deserializer<Mutation> deserializer = new MutationDeserializer();
        deserializer.configure(kafka.properties(), false);
        return deserializer;
    }
}
