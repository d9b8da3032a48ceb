package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.Download;
import io.sluice.events.ActorState;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Outcome;
import io.sluice.publisher.Publisher;
import io.sluice.topics.Declaration;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

/** Blocks, which work when other commands cannot: with no resolver, or on an Actor that a source owns. */
abstract class BlockScenarios {
    private final Dev dev;

    BlockScenarios(Dev dev) {
        this.dev = dev;
    }

    @Test
    void aBlockCutsTunnelsAndIsPublishedEvenIfTheResolverCannotBeRead() throws Exception {
        ActorClient client = dev.runningActor("test/rogue");
        Download download = dev.download(client);

        Outcome.of(List.of(
                        "block",
                        "test/rogue",
                        "--insecure",
                        "--resolver=" + FreePorts.next(),
                        "--edge=" + dev.folder.endpoint("edge"),
                        "--bootstrap=" + dev.folder.endpoint("kafka"),
                        "--registry=http://" + dev.folder.endpoint("registry")))
                .failed(3, "is published", "cannot read from the resolver");

        assertThat(download.cutAtNanos()).succeedsWithin(Duration.ofSeconds(30));
        assertThat(dev.sluice("block", "test/rogue").succeeded()).contains("blocked already");
        String since = dev.get("test/rogue").at("/block/logTime").asText() + " by " + System.getProperty("user.name");
        assertThat(dev.sluice("get", "test/rogue").succeeded()).containsSubsequence("Blocked", since, "no access");
        assertThat(dev.sluice("list", "test").succeeded()).contains("blocked " + since);
        assertThat(dev.sluice("explain", "test/rogue", "https://" + dev.origin())
                        .out())
                .contains("Denied", "blocked at " + since);
        dev.sluice("unblock", "test/rogue").succeeded();
        dev.assertGreeted(client);

        assertThat(dev.sluice("block", "test/unborn").err()).contains("there is no Actor");
        assertThat(dev.sluice("get", "test/unborn").succeeded()).contains("Blocked");
        dev.sluice("unblock", "test/unborn").succeeded();
        dev.sluice("get", "test/unborn").failed(1, "no Actor");
    }

    @Test
    void aSilentSourceKeepsItsActorsUntilItIsRetiredButTheyCanBeBlocked() throws Exception {
        // The source of every Actor that a request woke.
        String source = "stand-in";
        dev.sluice("actor", "create", "test/owned").succeeded();
        dev.assertServed("test/owned");
        Path entry = Files.writeString(dev.dir.resolve("owned.yaml"), "{actor: test/owned, state: deleted}");
        Mutation theirs = new Mutation(
                new ActorIdentity(ActorName.parse("test/theirs"), Uid.random()),
                Instant.now(),
                new Lifecycle(1, ActorState.SUSPENDED, null),
                List.of(),
                new Provenance(source, "", Instant.now()));
        try (Publisher publisher = Publisher.open(kafka())) {
            publisher.publish(theirs).join();
        }

        publishToEachPartition(new Declaration(source, true));
        try {
            dev.sluice("actor", "suspend", "test/owned").failed(2, source, "kubectl ate suspend actor owned -a test");
            dev.sluice("policy", "set", "test/owned", "-f", dev.policy("a.test"))
                    .failed(2, "create egress-policy owned");
            dev.sluice("apply", "-f", entry.toString()).failed(2, "owned.yaml", "kubectl ate delete actor owned");
            assertThat(dev.call("test/theirs").statusCode()).isEqualTo(503);
            assertThat(dev.get("test/theirs").at("/lifecycle/version").asInt()).isOne();
            assertThat(dev.sluice("block", "test/owned").succeeded()).contains("test/owned blocked");
            dev.assertServed("test/owned");
        } finally {
            publishToEachPartition(new Declaration(source, false));
        }

        assertThat(dev.sluice("actor", "suspend", "test/owned").err()).contains("until `sluice unblock test/owned`");
        assertThat(dev.get("test/owned").at("/lifecycle/state").asText()).isEqualTo("SUSPENDED");
    }

    private KafkaSettings kafka() {
        return KafkaSettings.of(
                Topics.DEFAULT, dev.folder.endpoint("kafka").toString(), "http://" + dev.folder.endpoint("registry"));
    }

    private void publishToEachPartition(Declaration declaration) throws Exception {
        String log = Topics.DEFAULT.actorMutations();
        try (var producer = new KafkaProducer<>(
                kafka().clientConfig(Map.of(), Map.of()), new ByteArraySerializer(), new ByteArraySerializer())) {
            for (int partition = 0; partition < producer.partitionsFor(log).size(); partition++) {
                producer.send(declaration.toRecord(log, partition)).get();
            }
        }
    }
}
