package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Uid;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.ActorClient.RefusedException;
import io.sluice.cli.demo.Download;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.role.Lifetime;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.MutationDeserializer;
import io.sluice.events.MutationSerializer;
import io.sluice.events.Provenance;
import io.sluice.events.RegistryUnavailableException;
import io.sluice.events.SharedMutation;
import io.sluice.events.UnreadableMutationException;
import io.sluice.formats.KeyVector;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.Outcome;
import io.sluice.harness.Program;
import io.sluice.interop.Tools.Result;
import io.sluice.testing.TestKafka;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What must hold between Sluice and Confluent's Python client, whichever schema registry they share. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RegistryScenarios {
    private static final Duration SOON = Duration.ofSeconds(30);
    private static final Path SCHEMA =
            Program.HOME.resolve("schemas/events/src/main/resources/io/sluice/events/actor-mutation.avsc");
    private static final Mutation SUSPEND = new Mutation(
            ActorIdentity.parse("a/b/u"),
            Instant.EPOCH.plusNanos(1000),
            new Lifecycle(2, ActorState.SUSPENDED, null),
            List.of(),
            new Provenance("s", "", Instant.EPOCH.plusNanos(3000)));
    private static final String SUSPEND_AS_JSON = """
            {"atespace": "a", "name": "b", "uid": "u", "created_at": 1,
             "lifecycle": {"version": 2, "state": "SUSPENDED"}, "provenance": {"source": "s", "time": 3}}
            """;
    private static final String POLICY = """
            rules:
            - tlsPassthrough: {hostnames: ["*.example.com"], ports: {all: {}}}
            - https:
                hostnames: [api.example.org]
                ports: {numbers: [8443]}
                effects:
                  replaceHeaders:
                  - {header: Authorization, prefix: "Bearer ", credentialUri: "ate-secret://file/ours/token"}
            """;
    private static final String POLICY_IN_PYTHON = """
            [{"http": null, "https": null,
              "tls_passthrough": {"hostnames": ["*.example.com"], "ports": {"all": {}, "numbers": []}}},
             {"http": null, "tls_passthrough": null,
              "https": {"hostnames": ["api.example.org"], "ports": {"all": null, "numbers": [8443]},
                        "effects": {"replace_headers": [{"header": "Authorization", "prefix": "Bearer ",
                            "credential_uri": "ate-secret://file/ours/token", "actor_jwt": null}]}}}]
            """;

    private final Lifetime lifetime = new Lifetime();
    private final TestKafka kafka = TestKafka.shared();
    private final Topics topics = freshTopics();
    private Path dir;
    private Path policy;
    private String registry;
    private Python python;
    private Deployment sluice;
    private Role resolver;
    private Role edge;
    private Role gateway;

    /** Returns the URL of a registry that is ready. */
    abstract String startRegistry(Tools tools);

    @BeforeAll
    void start(@TempDir Path temporary) throws IOException {
        dir = temporary;
        policy = Files.writeString(dir.resolve("policy.yaml"), POLICY);
        Tools tools = lifetime.own(new Tools(dir));
        registry = startRegistry(tools);
        python = new Python(tools, kafka.bootstrapServers(), registry);
        KafkaSettings settings = KafkaSettings.of(topics, kafka.bootstrapServers(), registry);
        sluice = lifetime.own(new Deployment(dir, settings, 2, Program.QUICK_START));
        resolver = sluice.startResolver();
        edge = sluice.startEdge();
        gateway = sluice.startEgress(List.of(edge.address()));
        Stream.of(resolver, edge, gateway).forEach(Role::awaitReady);
    }

    @AfterAll
    void stop() {
        lifetime.close();
    }

    @Test
    void theExampleOpensATunnelAndThenCutsIt() {
        Program example = python.grant(topics, sluice.origin().address(), List.of("python/agent"));
        String uid = Pattern.compile("UID (\\S+)")
                .matcher(example.output())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);

        assertGrantedUntilStopped(example, ActorIdentity.parse("python/agent/" + uid));
    }

    @Test
    void theExamplesSharedDocumentOpensATunnelAndThenCutsIt() {
        operate("actor", "create", "team/agent", "--uid=u1");
        operate("actor", "resume", "team/agent");
        ActorIdentity member = ActorIdentity.parse("team/agent/u1");
        sluice.assertForbidden(sluice.client(gateway, member));

        Program example = python.grant(topics, sluice.origin().address(), List.of("team"));

        assertGrantedUntilStopped(example, member);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 12})
    void theExampleWritesToTheDocumentedPartitions(int partitions) throws IOException {
        // No resolver runs on these topics, so nothing forwards a misplaced record.
        Topics fresh = freshTopics();
        command(fresh, "topics", "--partitions=" + partitions).succeeded();
        List<KeyVector> vectors = KeyVector.documented();

        python.grant(
                        fresh,
                        sluice.origin().address(),
                        vectors.stream().map(KeyVector::key).toList())
                .close();

        assertThat(python.read(fresh.actorMutations()))
                .isNotEmpty()
                .map(record -> record.get("key").asText() + " in " + record.get("partition"))
                .containsExactlyInAnyOrderElementsOf(vectors.stream()
                        .map(vector -> vector.key() + " in "
                                + vector.partitionByCount().get(partitions))
                        .toList());
    }

    @Test
    void pythonReadsWhatOurCommandsWrite() throws IOException {
        operate("actor", "create", "ours/agent", "--uid=u1");
        operate("policy", "set", "ours/agent", "--file=" + policy);
        operate("actor", "resume", "ours/agent", "--worker=10.0.0.7");

        List<JsonNode> log = python.read(topics.actorMutations());

        assertThat(log)
                .as("control records")
                .anyMatch(record -> record.get("key").asText().startsWith("~"));
        List<JsonNode> values = valuesOf("ours/agent", log);
        assertThat(values).map(value -> value.get("uid").asText()).containsExactly("u1", "u1", "u1");
        assertThat(values.getFirst().at("/lifecycle/state").asText()).isEqualTo("SUSPENDED");
        assertThat(values.get(1).at("/documents/0/rules")).isEqualTo(json(POLICY_IN_PYTHON));
        assertThat(values.get(2).at("/lifecycle/state").asText()).isEqualTo("RUNNING");
        assertThat(values.get(2).at("/lifecycle/worker/address").asText()).isEqualTo("10.0.0.7");
    }

    @Test
    void pythonReadsOurSharedDocumentsAndSkipsTheirCopies() throws IOException {
        Instant now = Instant.now();
        DocumentChange document =
                DocumentChange.put("base", Uid.random(), now, 1, sluice.origin().rules());

        sluice.publisher()
                .publish(new SharedMutation("shared", List.of(document), new Provenance("ours", "", now)))
                .join();

        assertThat(valuesOf("shared", python.read(topics.policyMutations())))
                .map(value -> value.at("/documents/0/rules/0/http/hostnames/0").asText())
                .containsExactly(sluice.origin().address().getHost());
        await().atMost(SOON)
                .untilAsserted(() -> assertThat(valuesOf("~shared/shared", python.read(topics.actorMutations())))
                        .isNotEmpty());
    }

    @Test
    void aSerializerThatRegistersTheSchemaFileWritesOurBytes() {
        Topics fresh = freshTopics();
        String topic = fresh.actorMutations();

        byte[] theirs = python.encode(topic, SCHEMA, SUSPEND_AS_JSON);
        command(fresh, "topics", "--partitions=1").succeeded();

        // A registry may give the file's text and our compact one different IDs.
        byte[] ours = serializer().serialize(topic, SUSPEND);
        assertThat(withSchemaId(0, theirs)).isEqualTo(withSchemaId(0, ours));
        assertThat(deserializer().deserialize(topic, theirs)).isEqualTo(SUSPEND);
    }

    @Test
    void weReadWhatANewerSchemaWrote() throws IOException {
        Topics fresh = freshTopics();
        command(fresh, "topics", "--partitions=1").succeeded();
        Path newer = Files.writeString(
                dir.resolve("newer.avsc"),
                Files.readString(SCHEMA)
                        .replaceFirst(
                                "\"fields\": \\[",
                                "$0{\"name\": \"note\", \"type\": \"string\", \"default\": \"new\"},"));

        byte[] value = python.encode(fresh.actorMutations(), newer, SUSPEND_AS_JSON);

        assertThat(value).asString().contains("new");
        assertThat(deserializer().deserialize(fresh.actorMutations(), value)).isEqualTo(SUSPEND);
        command(fresh, "topics", "--check").succeeded();
    }

    @Test
    void anUnknownSchemaIsBadInputButAMissingSubjectIsAnOutage() {
        String topic = topics.actorMutations();
        byte[] value = withSchemaId(999_999, serializer().serialize(topic, SUSPEND));

        assertThatThrownBy(() -> deserializer().deserialize(topic, value))
                .isInstanceOf(UnreadableMutationException.class)
                .hasMessageContaining("no schema with ID 999999");
        assertThatThrownBy(() -> deserializer().deserialize(freshTopics().actorMutations(), value))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining("run `sluice topics`");
    }

    @Test
    void runningTopicsAgainKeepsTheSchemasId() {
        byte[] before = serializer().serialize(topics.actorMutations(), SUSPEND);

        command(topics, "topics", "--partitions=2").succeeded();

        assertThat(serializer().serialize(topics.actorMutations(), SUSPEND)).isEqualTo(before);
    }

    private void assertGrantedUntilStopped(Program example, ActorIdentity actor) {
        ActorClient client = sluice.client(gateway, actor);
        Download download = new Download(await().atMost(SOON)
                .ignoreException(RefusedException.class)
                .until(() -> sluice.hold(client), Objects::nonNull));
        assertThat(download.cutAtNanos()).isNotDone();

        example.stop();

        assertThat(Result.of(example).succeeded()).endsWith("Revoked.\n");
        assertThat(download.cutAtNanos()).succeedsWithin(SOON);
        sluice.assertForbidden(client);
    }

    private Topics freshTopics() {
        return new Topics(kafka.newPrefix());
    }

    private MutationSerializer serializer() {
        MutationSerializer serializer = new MutationSerializer();
        serializer.configure(Map.of("schema.registry.url", registry), false);
        return serializer;
    }

    private MutationDeserializer deserializer() {
        MutationDeserializer deserializer = new MutationDeserializer();
        deserializer.configure(Map.of("schema.registry.url", registry), false);
        return deserializer;
    }

    private void operate(String... arguments) {
        DevFolder files = new DevFolder(dir);
        List<String> all = new ArrayList<>(List.of(arguments));
        all.addAll(List.of("--resolver=" + resolver.address(), "--edge=" + edge.address()));
        all.addAll(List.of("--tls-cert=" + files.clientCredential(), "--tls-ca=" + files.roots()));
        command(topics, all.toArray(String[]::new)).succeeded();
    }

    private Outcome command(Topics on, String... arguments) {
        List<String> all = new ArrayList<>(List.of(arguments));
        all.addAll(List.of("--bootstrap=" + kafka.bootstrapServers(), "--registry=" + registry));
        all.add("--prefix=" + on.prefix());
        return Outcome.of(all);
    }

    private static List<JsonNode> valuesOf(String key, List<JsonNode> log) {
        return log.stream()
                .filter(record -> record.get("key").asText().equals(key))
                .map(record -> record.get("value"))
                .toList();
    }

    private static byte[] withSchemaId(int id, byte[] value) {
        return ByteBuffer.wrap(value.clone()).putInt(1, id).array();
    }

    private static JsonNode json(String text) throws IOException {
        return new ObjectMapper().readTree(text);
    }
}
