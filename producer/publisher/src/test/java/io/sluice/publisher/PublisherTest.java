package io.sluice.publisher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.LogPosition;
import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.MutationDeserializer;
import io.sluice.events.MutationSchemas;
import io.sluice.events.Provenance;
import io.sluice.events.RegistryUnavailableException;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.testing.TestKafka;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import io.sluice.topics.TopicAdmin;
import io.sluice.topics.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PublisherTest {
    private static final int PARTITIONS = 4;
    private static final Instant CREATED = Instant.parse("2026-03-01T10:00:00Z");
    private static final Provenance PROVENANCE = new Provenance("test", "", CREATED);

    private final TestKafka kafka = TestKafka.shared();
    private final KafkaSettings settings =
            KafkaSettings.of(new Topics(kafka.newPrefix()), kafka.bootstrapServers(), kafka.registryUrl());
    private final String topic = settings.topics().actorMutations();

    @Test
    void aMutationLandsInItsActorsPartitionWhateverThePropertiesSay() {
        prepare();
        Map<String, String> careless = Map.of(
                "acks", "0",
                "partitioner.class", RoundRobinPartitioner.class.getName(),
                "partitioner.ignore.keys", "true",
                "transactional.id", "someone-elses");
        List<Mutation> mutations = resumes(20);

        try (Publisher publisher = open(careless)) {
            assertLogHolds(
                    mutations,
                    mutations.stream()
                            .map(mutation -> publisher.publish(mutation).join())
                            .toList());
        }
    }

    @Test
    void aTransactionPublishesEveryMutationAndLastsAtMostFiveSeconds() throws Exception {
        prepare();
        List<Mutation> mutations = resumes(20);

        try (Publisher publisher = open(Map.of("transaction.timeout.ms", "60000"));
                Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.bootstrapServers()))) {
            assertThat(publisher.publishAtomically(List.of())).isEmpty();
            assertThat(transactionalIds(admin)).isEmpty();

            assertLogHolds(mutations, publisher.publishAtomically(mutations));

            assertThat(admin.describeTransactions(transactionalIds(admin))
                            .all()
                            .get()
                            .values())
                    .singleElement()
                    .satisfies(transaction ->
                            assertThat(transaction.transactionTimeoutMs()).isEqualTo(5000));
        }
    }

    @Test
    void aTransactionThatFailsHalfwayPublishesNothingAndTheNextOneWorks() {
        prepare();
        List<Mutation> doomed = new ArrayList<>(resumes(200));
        doomed.add(withDocuments(1));

        try (Publisher publisher = open(Map.of("max.request.size", "4000"))) {
            assertThatThrownBy(() -> publisher.publishAtomically(doomed))
                    .isInstanceOf(KafkaUnavailableException.class)
                    .hasMessageContaining("max.request.size");

            assertLogHolds(resumes(8), publisher.publishAtomically(resumes(8)));
        }
    }

    @Test
    void aFencedPublisherRecovers() throws Exception {
        prepare();
        try (Publisher publisher = open(Map.of());
                Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.bootstrapServers()))) {
            List<Mutation> mutations = resumes(3);
            LogPosition first =
                    publisher.publishAtomically(mutations.subList(0, 1)).getFirst();
            admin.fenceProducers(transactionalIds(admin)).all().get();

            assertThatThrownBy(() -> publisher.publishAtomically(mutations.subList(1, 2)))
                    .isInstanceOf(KafkaUnavailableException.class);
            LogPosition third =
                    publisher.publishAtomically(mutations.subList(2, 3)).getFirst();

            assertLogHolds(List.of(mutations.getFirst(), mutations.get(2)), List.of(first, third));
        }
    }

    @Test
    void badInputPublishesNothing() {
        prepare();
        Mutation invalid = resume("agent", 0);
        Mutation oversized = withDocuments(40);

        try (Publisher publisher = open(Map.of())) {
            assertThatThrownBy(() -> publisher.publish(invalid))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageStartingWith("lifecycle.version");
            assertThatThrownBy(() -> publisher.publish(oversized))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageEndingWith("the limit is 524288");
            assertThatThrownBy(() -> publisher.publishAtomically(List.of(resume("agent", 1), invalid)))
                    .hasMessageStartingWith("mutations[1].lifecycle.version");
            assertThatThrownBy(() -> publisher.publishAtomically(List.of(resume("agent", 1), oversized)))
                    .hasMessageStartingWith("mutations[1]: ");
        }

        assertThat(readLog("read_uncommitted")).isEmpty();
    }

    @Test
    void aMissingSchemaOrTopicSaysHowToMakeIt() {
        try (Publisher publisher = open(Map.of("max.block.ms", "1500"))) {
            assertThatThrownBy(() -> publisher.publish(resume("agent", 1)).join())
                    .cause()
                    .isInstanceOf(RegistryUnavailableException.class)
                    .hasMessageContaining("sluice topics");

            MutationSchemas.register(settings.properties(), topic);

            assertThatThrownBy(() -> publisher.publish(resume("agent", 1)).join())
                    .cause()
                    .isInstanceOf(KafkaUnavailableException.class)
                    .hasMessageContainingAll(topic, "sluice topics");
            assertThatThrownBy(() -> publisher.publishAtomically(resumes(1000)))
                    .isInstanceOf(KafkaUnavailableException.class)
                    .hasMessageContainingAll(topic, "sluice topics");
        }
    }

    private void prepare() {
        try (TopicAdmin admin = new TopicAdmin(settings)) {
            admin.create(PARTITIONS, null);
        }
        MutationSchemas.register(settings.properties(), topic);
    }

    private Publisher open(Map<String, String> extra) {
        Map<String, String> properties = new HashMap<>(settings.properties());
        properties.putAll(extra);
        return Publisher.open(new KafkaSettings(settings.topics(), properties));
    }

    private List<String> transactionalIds(Admin admin) throws Exception {
        return admin.listTransactions().all().get().stream()
                .map(TransactionListing::transactionalId)
                .filter(id -> id.startsWith(settings.topics().publisherTransactions()))
                .toList();
    }

    /** The log holds exactly these mutations, each just before its position. */
    private void assertLogHolds(List<Mutation> mutations, List<LogPosition> positions) {
        Map<LogPosition, Mutation> log = new HashMap<>();
        for (ConsumerRecord<String, Mutation> record : readLog("read_committed")) {
            assertThat(record.key()).isEqualTo(record.value().actor().name().toString());
            assertThat(record.partition())
                    .isEqualTo(record.value().actor().name().partition(PARTITIONS));
            assertThat(record.timestampType()).isEqualTo(TimestampType.LOG_APPEND_TIME);
            log.put(new LogPosition(record.partition(), record.offset() + 1), record.value());
        }
        assertThat(log).hasSameSizeAs(mutations);
        assertThat(positions).map(log::get).isEqualTo(mutations);
    }

    private List<ConsumerRecord<String, Mutation>> readLog(String isolation) {
        List<TopicPartition> partitions = IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
        Map<TopicPartition, Long> ends;
        // A commit returns before its markers are written, so the last stable offset could still hide its records.
        try (var consumer = consumer("read_uncommitted")) {
            ends = consumer.endOffsets(partitions);
        }
        List<ConsumerRecord<String, Mutation>> records = new ArrayList<>();
        try (var consumer = consumer(isolation)) {
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            }
        }
        return records;
    }

    private KafkaConsumer<String, Mutation> consumer(String isolation) {
        return new KafkaConsumer<>(settings.clientConfig(
                Map.of("isolation.level", isolation, "fetch.max.wait.ms", 20),
                Map.of(
                        "key.deserializer",
                        StringDeserializer.class,
                        "value.deserializer",
                        MutationDeserializer.class)));
    }

    private static List<Mutation> resumes(int count) {
        return IntStream.range(0, count).mapToObj(i -> resume("agent-" + i, 1)).toList();
    }

    private static Mutation resume(String name, long version) {
        Lifecycle lifecycle = new Lifecycle(version, ActorState.RUNNING, null);
        return new Mutation(ActorIdentity.parse("demo/" + name + "/u1"), CREATED, lifecycle, List.of(), PROVENANCE);
    }

    /** Each document takes about 15 KB. */
    private static Mutation withDocuments(int count) {
        HttpRule.Builder http = HttpRule.newBuilder();
        IntStream.range(0, 256).forEach(i -> http.addHostnames("h" + i + "." + "x".repeat(50) + ".test"));
        List<EgressRule> rules = List.of(EgressRule.newBuilder().setHttp(http).build());
        List<DocumentChange> documents = IntStream.range(0, count)
                .mapToObj(i -> DocumentChange.put("doc-" + i, new Uid("d" + i), CREATED, 1, rules))
                .toList();
        return new Mutation(ActorIdentity.parse("demo/large/u1"), CREATED, null, documents, PROVENANCE);
    }
}
