package io.sluice.topics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sluice.api.InvalidInputException;
import io.sluice.embedded.EmbeddedBroker;
import io.sluice.testing.TestKafka;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class TopicAdminTest {
    private final TestKafka kafka = TestKafka.shared();
    private final Topics topics = new Topics(kafka.newPrefix());
    private final TopicAdmin admin =
            new TopicAdmin(KafkaSettings.of(topics, kafka.bootstrapServers(), kafka.registryUrl()));
    private final Admin operator = Admin.create(Map.of("bootstrap.servers", kafka.bootstrapServers()));

    @AfterEach
    void close() {
        admin.close();
        operator.close();
    }

    @Test
    void createdTopicsPassTheCheckAndCreatingAgainChangesNothing() {
        admin.create(3, null);
        LogDescription log = admin.describeLog();
        assertThat(log.partitionCount()).isEqualTo(3);
        assertThat(admin.check()).isEmpty();

        admin.create(5, (short) 1);

        assertThat(admin.describeLog()).isEqualTo(log);
        assertThat(admin.check()).isEmpty();
    }

    @Test
    void aMissingTopicIsNamedAndIsRemadeWithTheLogsPartitionCount() throws Exception {
        admin.create(2, null);
        operator.deleteTopics(List.of(topics.rejected())).all().get();
        awaitOnlyFinding(true, topics.rejected() + " does not exist");
        assertThat(admin.check(Role.EDGE)).isEmpty();

        admin.create(7, null);

        assertThat(admin.check()).isEmpty();
    }

    @Test
    void aMissingLogSaysHowToMakeIt() {
        assertThatThrownBy(admin::describeLog)
                .isInstanceOf(KafkaUnavailableException.class)
                .hasMessageContainingAll(topics.actorMutations(), "sluice topics");
    }

    // K5
    @Test
    void addedPartitionsAreFatalAndNameTheTopicAndBothCounts() throws Exception {
        admin.create(2, null);

        operator.createPartitions(Map.of(topics.effective(), NewPartitions.increaseTo(3)))
                .all()
                .get();

        awaitOnlyFinding(true, topics.effective() + " has 3 partitions but " + topics.actorMutations() + " has 2");
    }

    // K5
    @Test
    void anEffectiveTopicThatAlsoDeletesIsFatal() throws Exception {
        admin.create(1, null);

        set(topics.effective(), "cleanup.policy", "compact,delete");

        awaitOnlyFinding(true, topics.effective() + " has cleanup.policy=compact,delete");
        assertThat(admin.check(Role.EDGE)).isEqualTo(admin.check());
    }

    @Test
    void aLogWithLimitedRetentionIsOnlyAWarning() throws Exception {
        admin.create(1, null);

        set(topics.actorMutations(), "retention.ms", "86400000");

        awaitOnlyFinding(false, "retention.ms=86400000");
    }

    // K1
    @Test
    void aChangelogThatForgetsDeletionsEarlyIsFatal() throws Exception {
        admin.create(1, null);

        set(topics.resolverChangelog(), "delete.retention.ms", "1000");

        awaitOnlyFinding(true, "delete.retention.ms=1000");
    }

    @Test
    void anUntunedBrokerIsOnlyAWarning(@TempDir Path dir) {
        try (EmbeddedBroker untuned = EmbeddedBroker.start(dir, 0, EmbeddedBroker.KAFKA_DEFAULTS);
                TopicAdmin other =
                        new TopicAdmin(KafkaSettings.of(topics, untuned.bootstrapServers(), kafka.registryUrl()))) {
            other.create(1, null);

            assertThat(other.check()).singleElement().satisfies(finding -> {
                assertThat(finding.fatal()).isFalse();
                assertThat(finding.message()).contains("add.partitions.to.txn.retry.backoff.ms=20");
            });
        }
    }

    @Test
    void impossibleCountsAreRefusedWithTheirCause() {
        assertThatThrownBy(() -> admin.create(0, null)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> admin.create(1, (short) 3))
                .isInstanceOf(KafkaUnavailableException.class)
                .hasMessageContaining("replication factor");
    }

    @Test
    void aSilentKafkaGivesOneLineThatNamesItsAddress() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 8, InetAddress.getByName("localhost"))) {
            String address = "localhost:" + silent.getLocalPort();
            Map<String, String> properties = Map.of("bootstrap.servers", address, "default.api.timeout.ms", "200");
            try (TopicAdmin unreachable = new TopicAdmin(new KafkaSettings(topics, properties))) {
                assertThatThrownBy(unreachable::check)
                        .isInstanceOf(KafkaUnavailableException.class)
                        .hasMessageEndingWith("on Kafka at " + address + ": no answer in time");
            }
        }
    }

    /** Each client starts with a broker of its own choice, so some of these meet the silent one. */
    @Test
    void oneSilentBrokerIsGivenUpForAnother() throws Exception {
        admin.create(2, null);
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getByName("localhost"));
                ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
            String brokers = "localhost:" + silent.getLocalPort() + "," + kafka.bootstrapServers();
            Callable<LogDescription> describe = () -> {
                try (TopicAdmin client =
                        new TopicAdmin(new KafkaSettings(topics, Map.of("bootstrap.servers", brokers)))) {
                    return client.describeLog();
                }
            };
            for (Future<LogDescription> log : clients.invokeAll(Collections.nCopies(10, describe))) {
                assertThat(log.get().partitionCount()).isEqualTo(2);
            }
        }
    }

    private void set(String topic, String name, String value) throws Exception {
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
        operator.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
                .all()
                .get();
    }

    private void awaitOnlyFinding(boolean fatal, String text) {
        await().untilAsserted(() -> assertThat(admin.check()).singleElement().satisfies(finding -> {
            assertThat(finding.fatal()).isEqualTo(fatal);
            assertThat(finding.message()).contains(text);
        }));
    }
}
