package io.sluice.edge.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.TestKafka;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TopicReaderTest {
    private static final Duration WAIT = Duration.ofMillis(20);

    private final TestKafka broker = TestKafka.shared();
    private final KafkaSettings kafka =
            KafkaSettings.of(new Topics(broker.newPrefix()), broker.bootstrapServers(), broker.registryUrl());
    private final Map<String, Object> config = kafka.clientConfig(Map.of("retry.backoff.ms", 10), Map.of());
    private final String topic = kafka.topics().effective();

    // K2
    @Test
    void noRecordOfARecreatedTopicIsReadAtTheOldOffsets() throws Exception {
        AtomicBoolean confirming = new AtomicBoolean(true);
        AtomicInteger questions = new AtomicInteger();
        try (Admin admin = Admin.create(config);
                TopicReader reader = new TopicReader(kafka, List.of(0L), () -> {
                    questions.incrementAndGet();
                    return confirming.get();
                })) {
            createWith(admin, 1);
            await().pollInSameThread().until(() -> !reader.poll(WAIT).isEmpty());
            int asked = questions.get();

            confirming.set(false);
            admin.deleteTopics(List.of(topic)).all().get();
            createWith(admin, 5);

            await().pollInSameThread().until(() -> {
                assertThat(reader.poll(WAIT)).isEmpty();
                return questions.get() > asked + 1;
            });
            assertThat(reader.nextOffsets()).containsExactly(1L);
        }
    }

    private void createWith(Admin admin, int records) throws Exception {
        var id = admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1)))
                .topicId(topic)
                .get();
        await().until(() -> admin.listTopics().listings().get().stream()
                .anyMatch(listing -> listing.topicId().equals(id)));
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < records; i++) {
                producer.send(new ProducerRecord<>(topic, "value")).get();
            }
        }
    }
}
