package io.sluice.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(90)
class EmbeddedBrokerTest {
    @TempDir
    Path dir;

    @Test
    void recordsSurviveARestartOnAnotherPort() throws Exception {
        InetSocketAddress first;
        try (EmbeddedBroker broker = EmbeddedBroker.start(dir, 0, Map.of());
                Admin admin = Admin.create(clientOf(broker));
                var producer = new KafkaProducer<>(clientOf(broker), new StringSerializer(), new StringSerializer())) {
            first = broker.address();
            admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1)))
                    .all()
                    .get();
            producer.send(new ProducerRecord<>("kept", "before the restart")).get();
        }

        try (ServerSocket taken = new ServerSocket()) {
            taken.bind(first);
            try (EmbeddedBroker broker = EmbeddedBroker.start(dir, 0, Map.of());
                    var consumer = new KafkaConsumer<>(
                            Map.of(
                                    "bootstrap.servers", broker.bootstrapServers(),
                                    "group.id", "reader",
                                    "auto.offset.reset", "earliest"),
                            new StringDeserializer(),
                            new StringDeserializer())) {
                consumer.subscribe(List.of("kept"));
                await().atMost(Duration.ofSeconds(30))
                        .pollInSameThread()
                        .untilAsserted(() -> assertThat(consumer.poll(Duration.ofMillis(100)))
                                .extracting(record -> record.value())
                                .containsExactly("before the restart"));
            }
        }
    }

    @Test
    void aTakenPortIsNamedBeforeAnythingIsWritten() throws Exception {
        try (ServerSocket taken = new ServerSocket()) {
            taken.bind(Loopback.address(0));

            assertThatThrownBy(() -> EmbeddedBroker.start(dir, taken.getLocalPort(), Map.of()))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("127.0.0.1:" + taken.getLocalPort());
            assertThat(dir).isEmptyDirectory();
        }
    }

    private static Map<String, Object> clientOf(EmbeddedBroker broker) {
        return Map.of("bootstrap.servers", broker.bootstrapServers());
    }
}
