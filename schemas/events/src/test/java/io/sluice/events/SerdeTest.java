package io.sluice.events;

import static io.sluice.events.Samples.FULL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.sluice.api.InvalidInputException;
import io.sluice.api.Limits;
import io.sluice.embedded.EmbeddedRegistry;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import io.sluice.tls.MutualTls;
import io.sluice.tls.Pem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class SerdeTest {
    private static final String TOPIC = "test.actor-mutations";
    private static final String URL = "schema.registry.url";
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final byte[] VALUE = WireFormat.frame(1, MutationWriter.encode(FULL));

    @TempDir
    Path dir;

    private EmbeddedRegistry registry;
    private final List<HttpServer> stubs = new ArrayList<>();
    private final List<String> authorizations = new CopyOnWriteArrayList<>();

    @BeforeEach
    void start() {
        registry = EmbeddedRegistry.start(dir, 0);
    }

    @AfterEach
    void stop() {
        registry.close();
        stubs.forEach(stub -> stub.stop(0));
    }

    @Test
    void aMutationSurvivesTheRoundTripAndLaterOnesNeedNoRegistry() {
        Map<String, ?> config = Map.of(URL, registry.url() + "/");
        int id = MutationSchemas.register(config, TOPIC);
        MutationSerializer serializer = serializer(config);
        MutationDeserializer deserializer = deserializer(config);

        byte[] value = serializer.serialize(TOPIC, FULL);
        assertThat(value).startsWith(0, 0, 0, 0, id);
        assertThat(deserializer.deserialize(TOPIC, value)).isEqualTo(FULL);

        registry.close();
        assertThat(deserializer.deserialize(TOPIC, serializer.serialize(TOPIC, FULL)))
                .isEqualTo(FULL);
        assertThat(deserializer.deserialize(TOPIC, (byte[]) null)).isNull();
    }

    @Test
    void aSerializerRegistersItsSchemaOnlyWhenToldTo() {
        MutationSerializer plain = serializer(Map.of(URL, registry.url()));
        assertThatThrownBy(() -> plain.serialize(TOPIC, FULL))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContainingAll(TOPIC + "-value", "sluice topics");

        byte[] value = serializer(Map.of(URL, registry.url(), "auto.register.schemas", "true"))
                .serialize(TOPIC, FULL);

        assertThat(plain.serialize(TOPIC, FULL)).isEqualTo(value);
    }

    // K6
    @Test
    void anUnknownSchemaIdIsBadInputAndSoIsABadFrame() {
        MutationSchemas.register(Map.of(URL, registry.url()), TOPIC);
        MutationDeserializer deserializer = deserializer(Map.of(URL, registry.url()));

        assertUnreadable(deserializer, WireFormat.frame(2, new byte[0]), "no schema with ID 2");
        assertUnreadable(deserializer, WireFormat.frame(-1, new byte[0]), "not positive");
        assertUnreadable(deserializer, new byte[0], "zero byte");
        assertUnreadable(deserializer, "{\"json\": true}".getBytes(UTF_8), "zero byte");
        assertUnreadable(deserializer, new byte[Limits.MAX_RECORD_BYTES + 1], "the limit is 524288");
    }

    @Test
    void anEmptyRegistryIsAnOutageUntilItHasOurSchema() {
        Map<String, ?> config = Map.of(URL, registry.url());
        MutationDeserializer deserializer = deserializer(config);
        assertThatThrownBy(() -> deserializer.deserialize(TOPIC, VALUE))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining("lacks this release's schema under " + TOPIC + "-value");

        MutationSchemas.register(config, TOPIC);
        assertThat(deserializer.deserialize(TOPIC, VALUE)).isEqualTo(FULL);
    }

    @Test
    void somebodyElsesRegistryIsAnOutageEvenIfItHasThatId() {
        Map<String, ?> config = Map.of(URL, registry.url());
        assertThat(new RegistryClient(RegistrySettings.parse(config))
                        .register("orders", Schema.create(Schema.Type.STRING)))
                .isEqualTo(1);

        assertOutage(config, "lacks this release's schema");
    }

    @Test
    void anIdIsNotUnknownWhileAServerThatMayHaveItIsDown() throws IOException {
        MutationSchemas.register(Map.of(URL, registry.url()), TOPIC);
        MutationDeserializer deserializer = deserializer(Map.of(URL, registry.url() + "," + stub(503, "")));

        assertThatThrownBy(() -> deserializer.deserialize(TOPIC, WireFormat.frame(2, new byte[0])))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining("HTTP 503");
    }

    @Test
    void aSchemaOfAnotherKindIsBadInput() throws IOException {
        String url = stub(200, "{\"id\": 1, \"schemaType\": \"PROTOBUF\", \"schema\": \"message M {}\"}");

        assertUnreadable(deserializer(Map.of(URL, url)), VALUE, "not a self-contained Avro schema");
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 302, 401, 403, 404, 429, 500, 503})
    void anyOtherAnswerIsAnOutage(int status) throws IOException {
        String url = stub(status, "<html>a proxy's page</html>");

        assertOutage(Map.of(URL, url), url);
    }

    @Test
    void silenceIsAnOutage() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, ANY_PORT.getAddress())) {
            assertOutage(
                    Map.of(URL, "http://localhost:" + silent.getLocalPort(), "http.read.timeout.ms", "100"),
                    "timed out");
        }
    }

    @Test
    void aFailingOrLaggingServerIsPassedOver() throws IOException {
        String urls = stub(503, "") + ", " + stub(404, "{\"error_code\": 40403}") + "," + registry.url();
        MutationSchemas.register(Map.of(URL, registry.url()), TOPIC);

        assertThat(deserializer(Map.of(URL, urls)).deserialize(TOPIC, VALUE)).isEqualTo(FULL);
    }

    @Test
    void credentialsAreSentAndNeverShown() throws IOException {
        String url = stub(401, "");
        String withSecret = url.replace("//", "//ann:s%40cret@");

        assertOutage(Map.of(URL, withSecret), url + " refused the credentials");
        assertOutage(
                Map.of(URL, withSecret, "basic.auth.credentials.source", "USER_INFO", "basic.auth.user.info", "bo:pw"),
                url + " refused the credentials");

        assertThat(authorizations).containsExactly("Basic YW5uOnNAY3JldA==", "Basic Ym86cHc=");
        assertThatThrownBy(() -> deserializer(Map.of(URL, "http://ann:se cret@localhost")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageNotContaining("cret");
    }

    @Test
    void aMissingOrMalformedUrlIsNamed() {
        for (Map<String, ?> config : List.of(Map.<String, String>of(), Map.of(URL, "localhost:8081"))) {
            assertThatThrownBy(() -> deserializer(config))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageStartingWith(URL);
        }
    }

    @Test
    void aRegistryBehindTlsIsTrustedOnlyThroughTheConfiguredRoots() throws IOException {
        CertificateAuthority ca = CertificateAuthority.create("registry CA");
        Credential identity = ca.issueService("spiffe://test/registry", List.of("localhost"), Duration.ofHours(1));
        Path roots = dir.resolve("ca.pem");
        Pem.writeCertificates(roots, ca.credential().chain());
        HttpsServer server = HttpsServer.create(ANY_PORT, 0);
        server.setHttpsConfigurator(new HttpsConfigurator(
                MutualTls.of(identity, ca.credential().chain()).jdkContext()));
        String url = "https://localhost:" + serve(server, 200, "{\"id\": 42}");

        Map<String, ?> trusting = Map.of(
                URL,
                url,
                "schema.registry.ssl.truststore.type",
                "PEM",
                "schema.registry.ssl.truststore.location",
                roots.toString());

        assertThat(MutationSchemas.register(trusting, TOPIC)).isEqualTo(42);
        assertOutage(Map.of(URL, url), "SSLHandshakeException");
    }

    private String stub(int status, String body) throws IOException {
        return "http://localhost:" + serve(HttpServer.create(ANY_PORT, 0), status, body);
    }

    private int serve(HttpServer server, int status, String body) {
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().readAllBytes();
                authorizations.addAll(exchange.getRequestHeaders().getOrDefault("Authorization", List.of()));
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody().write(body.getBytes(UTF_8));
            }
        });
        server.start();
        stubs.add(server);
        return server.getAddress().getPort();
    }

    private static void assertOutage(Map<String, ?> config, String reason) {
        assertThatThrownBy(() -> deserializer(config).deserialize(TOPIC, VALUE))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("cret@");
    }

    private static void assertUnreadable(MutationDeserializer deserializer, byte[] value, String reason) {
        assertThatThrownBy(() -> deserializer.deserialize(TOPIC, value))
                .isInstanceOf(UnreadableMutationException.class)
                .hasMessageContaining(reason);
    }

    private static MutationSerializer serializer(Map<String, ?> config) {
        MutationSerializer serializer = new MutationSerializer();
        serializer.configure(config, false);
        return serializer;
    }

    private static MutationDeserializer deserializer(Map<String, ?> config) {
        MutationDeserializer deserializer = new MutationDeserializer();
        deserializer.configure(config, false);
        return deserializer;
    }
}
