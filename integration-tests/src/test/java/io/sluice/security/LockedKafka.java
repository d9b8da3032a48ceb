package io.sluice.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.DevPki;
import io.sluice.cli.role.Lifetime;
import io.sluice.embedded.EmbeddedBroker;
import io.sluice.embedded.EmbeddedRegistry;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** A broker that needs TLS and SASL and enforces ACLs, and a registry that needs a password. */
final class LockedKafka implements AutoCloseable {
    static final String ADMIN = "admin";

    /** Part of every password, so that one search finds any of them. */
    static final String SECRET = "s3cr3t-zebra";

    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required";

    private final Lifetime lifetime = new Lifetime();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Path dir;
    private final EmbeddedBroker broker;
    private final EmbeddedRegistry registry;
    private final HttpServer registryDoor;

    LockedKafka(Path dir, List<String> users) throws IOException {
        this.dir = dir;
        new DevPki(new DevFolder(dir)).stackCredential().write(dir.resolve("broker.pem"));
        String passwords = users.stream()
                .map(user -> " user_" + user + "=\"" + password(user) + "\"")
                .collect(Collectors.joining());
        broker = lifetime.own(EmbeddedBroker.start(
                dir.resolve("kafka"),
                0,
                Map.ofEntries(
                        Map.entry("listener.security.protocol.map", "PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT"),
                        Map.entry("inter.broker.listener.name", "PLAINTEXT"),
                        Map.entry("sasl.enabled.mechanisms", "PLAIN"),
                        Map.entry("sasl.mechanism.inter.broker.protocol", "PLAIN"),
                        Map.entry(
                                "listener.name.plaintext.plain.sasl.jaas.config",
                                login(ADMIN) + " user_admin=\"" + password(ADMIN) + "\"" + passwords + ";"),
                        Map.entry("ssl.keystore.type", "PEM"),
                        Map.entry(
                                "ssl.keystore.location",
                                dir.resolve("broker.pem").toString()),
                        Map.entry("ssl.truststore.type", "PEM"),
                        Map.entry("ssl.truststore.location", roots()),
                        Map.entry("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer"),
                        // Only the controller's own listener has anonymous clients.
                        Map.entry("super.users", "User:admin;User:ANONYMOUS"))));
        registry = lifetime.own(EmbeddedRegistry.start(dir.resolve("registry"), 0));
        registryDoor = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registryDoor.createContext("/", this::passOn).setAuthenticator(new BasicAuthenticator("registry") {
            @Override
            public boolean checkCredentials(String user, String given) {
                return given.equals(password(user));
            }
        });
        registryDoor.start();
        lifetime.own(() -> registryDoor.stop(0));
    }

    KafkaSettings settings(String prefix, String user) {
        return new KafkaSettings(
                new Topics(prefix),
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrapServers(),
                        "security.protocol",
                        "SASL_SSL",
                        "sasl.mechanism",
                        "PLAIN",
                        "sasl.jaas.config",
                        login(user) + ";",
                        "ssl.truststore.type",
                        "PEM",
                        "ssl.truststore.location",
                        roots(),
                        "schema.registry.url",
                        "http://127.0.0.1:" + registryDoor.getAddress().getPort(),
                        "basic.auth.credentials.source",
                        "USER_INFO",
                        "basic.auth.user.info",
                        user + ":" + password(user)));
    }

    /** The flag that makes a command connect as {@code user}. */
    String configFlag(String user) throws IOException {
        Properties properties = new Properties();
        properties.putAll(settings("any", user).properties());
        Path file = dir.resolve(user + ".properties");
        try (Writer text = Files.newBufferedWriter(file, UTF_8)) {
            properties.store(text, null);
        }
        return "--kafka-config=" + file;
    }

    @Override
    public void close() {
        lifetime.close();
    }

    private String roots() {
        return new DevFolder(dir).roots().toString();
    }

    private static String login(String user) {
        return LOGIN + " username=\"" + user + "\" password=\"" + password(user) + "\"";
    }

    private static String password(String user) {
        return SECRET + "-" + user;
    }

    private void passOn(HttpExchange exchange) throws IOException {
        try (exchange) {
            HttpResponse<byte[]> answer = http.sendAsync(
                            HttpRequest.newBuilder(URI.create(registry.url() + exchange.getRequestURI()))
                                    .header("Content-Type", "application/json")
                                    .method(
                                            exchange.getRequestMethod(),
                                            HttpRequest.BodyPublishers.ofByteArray(
                                                    exchange.getRequestBody().readAllBytes()))
                                    .build(),
                            HttpResponse.BodyHandlers.ofByteArray())
                    .join();
            exchange.sendResponseHeaders(answer.statusCode(), answer.body().length);
            exchange.getResponseBody().write(answer.body());
        }
    }
}
