package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.Download;
import io.sluice.topics.Topics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/** A bad file changes nothing, and a bad record denies until a command mends it. */
abstract class BadInputScenarios {
    private final Dev dev;

    BadInputScenarios(Dev dev) {
        this.dev = dev;
    }

    @Test
    void aBadFilePublishesNothing() throws Exception {
        dev.runningActor("test/guarded");
        JsonNode before = dev.get("test/guarded");
        Path misspelt = Files.writeString(dev.dir.resolve("misspelt.yaml"), "rules:\n- http: {hostname: [a.test]}\n");
        Path halfBad = Files.writeString(dev.dir.resolve("half.jsonl"), """
                {"actor": "test/guarded", "state": "suspended"}
                {"actor": "test/Bad", "state": "running"}
                """);

        dev.sluice("policy", "set", "test/guarded", "-f", misspelt.toString()).failed(2, "misspelt.yaml", "hostname");
        dev.sluice("apply", "-f", halfBad.toString()).failed(2, "half.jsonl", "Bad");

        dev.sluice("actor", "resume", "test/guarded").succeeded();
        assertThat(dev.get("test/guarded")).isEqualTo(before);
    }

    @Test
    void rejectedNamesABadRecordAndTheCommandsThatMendIt() throws Exception {
        ActorClient client = dev.runningActor("test/spoiled");
        Download download = dev.download(client);
        sendUnreadable(Topics.DEFAULT.actorMutations(), "test/spoiled");
        assertThat(download.cutAtNanos()).succeedsWithin(Duration.ofSeconds(30));

        assertThat(dev.sluice("explain", "test/spoiled", "https://" + dev.origin())
                        .out())
                .contains("Denied", "a record was rejected");
        String setPolicy = "sluice policy set test/spoiled --name default -f FILE";
        assertThat(dev.sluice("rejected").succeeded()).contains("sluice actor resume|suspend test/spoiled", setPolicy);
        assertThat(dev.sluice("actor", "resume", "test/spoiled").err()).contains("test/spoiled has no access");
        assertThat(dev.sluice("rejected").succeeded()).contains(setPolicy).doesNotContain("resume");
        dev.setSamplePolicy("test/spoiled");

        assertThat(dev.sluice("rejected", "--json").succeeded()).isEqualToIgnoringNewLines("[]");
        dev.assertGreeted(client);
    }

    @Test
    void anUnreadableSharedRecordDeniesItsAtespaceUntilACommandMendsIt() throws Exception {
        ActorClient client = dev.runningActor("muddle/member");
        Download download = dev.download(client);
        sendUnreadable(Topics.DEFAULT.policyMutations(), "muddle", "Not An Atespace", "", "-");
        assertThat(download.cutAtNanos()).succeedsWithin(Duration.ofSeconds(30));

        assertThat(dev.sluice("get", "muddle/member").succeeded()).contains("shared documents are spoiled");
        assertThat(dev.sluice("explain", "muddle/member", "https://" + dev.origin())
                        .out())
                .contains("Denied", "shared documents are spoiled");
        dev.awaitUntil(
                () -> dev.sluice("policy", "get", "--atespace", "muddle").err().contains("set or delete any"));
        dev.sluice("policy", "delete", "--atespace", "muddle").succeeded();

        dev.assertGreeted(client);
    }

    private void sendUnreadable(String topic, String... keys) throws Exception {
        Map<String, Object> config =
                Map.of("bootstrap.servers", dev.folder.endpoint("kafka").toString());
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            for (String key : keys) {
                producer.send(new ProducerRecord<>(topic, key, "not Avro")).get();
            }
        }
    }
}
