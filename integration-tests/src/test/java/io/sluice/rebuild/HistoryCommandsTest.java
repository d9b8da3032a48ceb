package io.sluice.rebuild;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.api.name.ActorName;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.events.ActorState;
import io.sluice.events.Mutation;
import io.sluice.harness.Outcome;
import io.sluice.harness.Pipeline;
import io.sluice.publisher.Publisher;
import io.sluice.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands that look back, on one resolver and one edge in this process. */
@Timeout(60)
class HistoryCommandsTest {
    @TempDir
    static Path dir;

    private static Stack stack;
    private static List<String> readFlags;
    private static List<String> writeFlags;

    @BeforeAll
    static void start() {
        stack = new Stack(dir);
        readFlags = List.of(
                "--resolver=localhost:" + stack.startResolver().address().getPort(), "--insecure");
        writeFlags = List.of(
                "--edge=localhost:" + stack.startSite("edge").edge().address().getPort(),
                "--bootstrap=" + stack.kafka.bootstrapServers(),
                "--registry=" + TestKafka.shared().registryUrl(),
                "--prefix=" + stack.topics.prefix());
    }

    @AfterAll
    static void stop() {
        stack.close();
    }

    @Test
    void anEarlierPolicyComesBackAsAFileThatUndoesTheChange() throws IOException {
        write("actor", "create", "undo/agent");
        write("actor", "resume", "undo/agent");
        for (String owner : List.of("undo/agent", "--atespace=undo")) {
            write("policy", "set", owner, "-f", policy("kept.test", "good.test"));
            String good = read("policy", "get", owner).succeeded();
            String actor = read("get", "undo/agent").succeeded();
            String then = latest(owner).get("logTime").asText();
            write("policy", "set", owner, "-f", policy("kept.test", "bad.test"));

            assertThat(read("history", owner, "--limit=1").succeeded())
                    .contains("earlier records", "policy default set", "through cli")
                    .containsSubsequence("    http kept.test", "-   http good.test", "+   http bad.test");
            assertThat(read("get", "undo/agent", "--at", then).succeeded().replaceAll("Position.*", ""))
                    .isEqualTo(actor.replaceAll("Position.*", ""));
            Path old = Files.writeString(
                    dir.resolve("old.yaml"),
                    read("policy", "get", owner, "--at", then).succeeded());
            write("policy", "set", owner, "-f", old.toString());

            assertThat(read("policy", "get", owner).succeeded()).isEqualTo(good);
        }
        assertThat(latest("undo/agent").get("summary").asText()).isEqualTo("shared policy default set");
        read("get", "undo/agent", "--at=2020-01-01T00:00:00Z").failed(1, "there was no Actor");
        read("policy", "get", "--atespace=undo", "--at=2020-01-01T00:00:00Z").failed(1, "there was no shared policy");
        read("get", "undo/agent", "--at=2999-01-01").failed(2, "in the future");
        Outcome recent = read("policy", "get", "undo/agent", "--at=0s");
        assertThat(recent.out()).startsWith("rules:").contains("good.test");
        assertThat(recent.err()).startsWith("as of ");
    }

    @Test
    void aHistoryShowsDuplicatesRejectionsBlocksAndNamesakes() throws IOException {
        ScriptedActor actor = new ScriptedActor(ActorName.parse("all/agent"));
        Mutation first = actor.runWith(Pipeline.RULES);
        stack.publish(first);
        stack.publish(first);
        ActorName name = actor.identity().name();
        stack.publishRaw(name.partition(Stack.PARTITIONS), name.key(), new byte[1]);
        write("actor", "delete", "all/agent");
        write("actor", "create", "all/agent");
        write("block", "all/agent");
        write("unblock", "all/agent");
        write("unblock", "all/agent");

        assertThat(history("all/agent").get("entries").findValuesAsText("summary"))
                .containsExactly(
                        "created, running, policy default set",
                        "no change",
                        "rejected",
                        "deleted, policy default deleted",
                        "replaced by a namesake, suspended",
                        "blocked",
                        "unblocked",
                        "no change: not blocked");
        assertThat(read("history", "all/agent").succeeded())
                .contains("  ! value: ", "+ no access", "by " + System.getProperty("user.name"))
                .doesNotContain("earlier");
        read("history", "all/nobody").failed(1, "no record of all/nobody");
        read("history", "all/agent", "--limit=0").failed(2, "--limit");
    }

    @Test
    void aLongHistoryComesInPages() throws IOException {
        ScriptedActor actor = new ScriptedActor(ActorName.parse("long/agent"));
        try (Publisher publisher = Publisher.open(stack.kafka)) {
            publisher.publishAtomically(IntStream.range(0, 300)
                    .mapToObj(i -> actor.enter(i % 2 == 0 ? ActorState.RUNNING : ActorState.SUSPENDED))
                    .toList());
        }
        write("actor", "delete", "long/agent");

        assertThat(history("long/agent").get("entries")).hasSize(20);
        JsonNode all = history("long/agent", "--limit=301");
        assertThat(all.get("earlier").asBoolean()).isFalse();
        assertThat(all.findValuesAsText("offset").stream().map(Long::valueOf).toList())
                .hasSize(301)
                .doesNotHaveDuplicates()
                .isSorted();
    }

    // These commands are given no address of Kafka, so they could not have opened a producer.
    @Test
    void aDryRunPrintsTheDifferenceAndPublishesNothing() throws IOException {
        write("actor", "create", "dry/agent");
        write("actor", "resume", "dry/agent");
        write("policy", "set", "dry/agent", "-f", policy("a.test"));
        JsonNode before = history("dry/agent");

        assertThat(read("policy", "set", "dry/agent", "-f", policy("b.test"), "--dry-run")
                        .succeeded())
                .containsSubsequence("would be changed", "-   http a.test", "+   http b.test", "1 running Actor");
        assertThat(read("policy", "set", "dry/agent", "-f", policy("a.test"), "--dry-run")
                        .succeeded())
                .contains("would be unchanged");
        assertThat(read("policy", "delete", "dry/agent", "--dry-run").succeeded())
                .contains("would be deleted", "-   http a.test");
        assertThat(read("policy", "set", "--atespace=dry", "-f", policy("b.test"), "--dry-run")
                        .succeeded())
                .contains("would be created", "+   http b.test", "1 running Actor of atespace dry");
        read("policy", "set", "dry/nobody", "-f", policy("b.test"), "--dry-run").failed(1, "no Actor");
        assertThat(history("dry/agent")).isEqualTo(before);
        write("block", "dry/agent");
        assertThat(read("policy", "delete", "dry/agent", "--dry-run").succeeded())
                .contains("no tunnels");
    }

    @Test
    void aSpoiledAtespaceIsListedAsRejectedUntilItIsMended() throws Exception {
        write("policy", "set", "--atespace=sound", "-f", policy("a.test"));
        write("policy", "set", "--atespace=spoiled", "--name=base", "-f", policy("a.test"));
        stack.send(new ProducerRecord<>(
                stack.topics.policyMutations(), "spoiled".getBytes(UTF_8), "garbage".getBytes(UTF_8)));

        await().untilAsserted(() -> assertThat(read("rejected").succeeded())
                .containsOnlyOnce("Atespace  spoiled")
                .contains("set policy base again", "sluice policy set --atespace spoiled")
                .doesNotContain("sound"));
        assertThat(read("rejected", "--json").succeeded()).contains("\"atespace\":\"spoiled\",\"name\":\"\"");
        write("policy", "set", "--atespace=spoiled", "--name=base", "-f", policy("a.test"));
        assertThat(read("rejected").succeeded()).doesNotContain("Atespace");
    }

    private static JsonNode latest(String owner) throws IOException {
        return history(owner, "--limit=1").get("entries").get(0);
    }

    private static JsonNode history(String... arguments) throws IOException {
        return new ObjectMapper()
                .readTree(run(List.of("history", "--json"), List.of(arguments)).succeeded());
    }

    private static String policy(String... hosts) throws IOException {
        List<String> rules = Stream.of(hosts)
                .map(host -> "{http: {hostnames: [" + host + "]}}")
                .toList();
        return Files.writeString(dir.resolve("policy.yaml"), "rules: " + rules).toString();
    }

    private static Outcome read(String... arguments) {
        return run(List.of(arguments), List.of());
    }

    private static void write(String... arguments) {
        run(List.of(arguments), writeFlags).succeeded();
    }

    private static Outcome run(List<String> command, List<String> more) {
        return Outcome.of(
                Stream.of(command, more, readFlags).flatMap(List::stream).toList());
    }
}
