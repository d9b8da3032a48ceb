package io.sluice.publisher;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.LogPosition;
import io.sluice.events.Mutation;
import io.sluice.events.MutationSerializer;
import io.sluice.events.Mutations;
import io.sluice.events.RegistryUnavailableException;
import io.sluice.events.SharedMutation;
import io.sluice.events.SharedMutationSerializer;
import io.sluice.topics.Block;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;

/**
 * Validates mutations and writes them to the log. One publisher serves any number of threads.
 *
 * <p>After a {@link KafkaUnavailableException} a mutation may or may not be on the log. Publishing it again is always
 * safe, because a duplicate changes nothing.
 */
public final class Publisher implements AutoCloseable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    private final KafkaSettings settings;
    private final String topic;
    private final MutationSerializer serializer = new MutationSerializer();
    private final SharedMutationSerializer sharedSerializer = new SharedMutationSerializer();
    private final Producer<byte[], byte[]> producer;
    private final Transactions transactions;

    private Publisher(KafkaSettings settings) {
        this.settings = settings;
        topic = settings.topics().actorMutations();
        serializer.configure(settings.properties(), false);
        sharedSerializer.configure(settings.properties(), false);
        producer = Producers.plain(settings);
        transactions = new Transactions(settings);
    }

    /** Waits for neither Kafka nor the registry; the first mutation does. */
    public static Publisher open(KafkaSettings settings) {
        try {
            return new Publisher(settings);
        } catch (KafkaException e) {
            throw KafkaUnavailableException.of(settings, "open a client", e);
        }
    }

    /**
     * Publishes one mutation. Blocks only on first use or when Kafka's send buffer is full, and then for a bounded time.
     *
     * @return the position from which the mutation is in force, once every in-sync replica has it. It fails with {@link
     *     KafkaUnavailableException} or {@link RegistryUnavailableException}, and may complete on Kafka's network
     *     thread, so what is chained to it must not block
     * @throws InvalidInputException if the mutation is invalid or too large, in which case nothing is sent
     */
    public CompletableFuture<LogPosition> publish(Mutation mutation) {
        return send(topic, () -> toRecord(mutation), Producers::positionAfter);
    }

    /**
     * Publishes a change to an atespace's shared documents, and blocks and fails as an Actor's mutation does.
     *
     * @return the record's offset in {@code policy-mutations}. Resolvers then take it to each running Actor
     */
    public CompletableFuture<Long> publish(SharedMutation mutation) {
        Mutations.validate(mutation);
        String shared = settings.topics().policyMutations();
        return send(
                shared,
                () -> new ProducerRecord<>(shared, 0, mutation.key(), sharedSerializer.serialize(shared, mutation)),
                RecordMetadata::offset);
    }

    /**
     * Blocks or unblocks a name. It waits and fails as a mutation does, but needs no registry. Unlike a mutation it has
     * no version, so a repeat undoes any opposite record that came between.
     */
    public CompletableFuture<LogPosition> publish(Block block) {
        return send(
                topic, () -> block.toRecord(topic, producer.partitionsFor(topic).size()), Producers::positionAfter);
    }

    /**
     * Publishes all of the mutations or none, in one Kafka transaction that has 5 s to commit. Blocks until it has.
     *
     * @return each mutation's position, in order
     * @throws InvalidInputException if any mutation is invalid or too large, in which case nothing is sent
     * @throws KafkaUnavailableException if the commit was not confirmed; the publisher stays usable
     */
    public List<LogPosition> publishAtomically(List<Mutation> mutations) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>(mutations.size());
        for (Mutation mutation : mutations) {
            try {
                records.add(toRecord(mutation));
            } catch (InvalidInputException e) {
                throw e.within("mutations[" + records.size() + "]");
            }
        }
        try {
            return records.isEmpty() ? List.of() : transactions.write(records);
        } catch (KafkaException e) {
            throw unavailable(topic, e);
        }
    }

    /** Lets a transaction in progress finish, gives other mutations in flight 5 s, and fails those that remain. */
    @Override
    public void close() {
        try (transactions) {
            producer.close(CLOSE_TIMEOUT);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the same outcome.
    private <T> CompletableFuture<T> send(
            String to, Supplier<ProducerRecord<byte[], byte[]>> record, Function<RecordMetadata, T> place) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        try {
            producer.send(record.get(), (written, failure) -> {
                if (failure == null) {
                    outcome.complete(place.apply(written));
                } else {
                    outcome.completeExceptionally(unavailable(to, failure));
                }
            });
        } catch (RegistryUnavailableException e) {
            outcome.completeExceptionally(e);
        } catch (KafkaException e) {
            outcome.completeExceptionally(unavailable(to, e));
        }
        return outcome;
    }

    private ProducerRecord<byte[], byte[]> toRecord(Mutation mutation) {
        Mutations.validate(mutation);
        return new ProducerRecord<>(topic, mutation.actor().name().key(), serializer.serialize(topic, mutation));
    }

    private KafkaUnavailableException unavailable(String to, Exception failure) {
        return KafkaUnavailableException.of(settings, "publish to " + to, failure);
    }
}
