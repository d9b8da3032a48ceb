package io.sluice.events;

import static io.sluice.api.InvalidInputException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.sluice.events.RegistrySettings.Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.apache.avro.Schema;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * The three calls of Confluent's REST API that the serde needs. Each blocks, tries every server once, and throws {@link
 * RegistryUnavailableException} if none gives an answer. Safe for any thread.
 */
final class RegistryClient {
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final int MAX_ANSWER_BYTES = 2 << 20;
    private static final int UNKNOWN_SUBJECT = 40401;
    private static final int UNKNOWN_SCHEMA = 40403;
    private static final ObjectMapper JSON = new ObjectMapper();

    private interface Question {
        Answer ask(Server server) throws IOException;
    }

    private record Answer(int status, JsonNode body) {
        boolean has(String field) {
            return status == HttpURLConnection.HTTP_OK && body.hasNonNull(field);
        }

        /** A bare 404 comes from a wrong URL or a proxy. Believing it would reject every record on the log. */
        boolean saysUnknown() {
            int code = body.path("error_code").asInt();
            return status == HttpURLConnection.HTTP_NOT_FOUND && (code == UNKNOWN_SUBJECT || code == UNKNOWN_SCHEMA);
        }

        String fault() {
            return switch (status) {
                case HttpURLConnection.HTTP_OK -> "answered, but not as a schema registry";
                case HttpURLConnection.HTTP_UNAUTHORIZED, HttpURLConnection.HTTP_FORBIDDEN ->
                    "refused the credentials with HTTP " + status;
                case HttpURLConnection.HTTP_CONFLICT -> "found the schema incompatible with the subject's earlier ones";
                default ->
                    "answered HTTP " + status + " " + quote(body.path("message").asText());
            };
        }
    }

    private final RegistrySettings settings;
    // Starting from the server that answered last means that a dead one costs its timeout only once.
    private volatile int preferred;

    RegistryClient(RegistrySettings settings) {
        this.settings = settings;
    }

    /**
     * The text of a schema, or null if every server denies having that ID. A server is believed only if it holds {@code
     * own} as the value of {@code topic}: an empty registry, or somebody else's, would have valid records rejected.
     */
    @Nullable
    String schema(int id, String topic, Schema own) {
        JsonNode schema = call("fetch schema " + id, "schema", server -> {
            Answer lookUp = exchange(server, path(topic), own);
            if (!lookUp.has("id")) {
                throw new RegistryUnavailableException(lookUp.saysUnknown() ? lacks(topic) : lookUp.fault());
            }
            return exchange(server, "/schemas/ids/" + id, null);
        });
        return schema == null ? null : schema.asText();
    }

    /** The ID of {@code schema} as the value of {@code topic}, which must be registered already. */
    int lookUp(String topic, Schema schema) {
        return require(topic, post("look up", topic, "", schema));
    }

    /** The ID of {@code schema} as the value of {@code topic}, or null if it is not registered. */
    @Nullable
    Integer find(String topic, Schema schema) {
        JsonNode id = post("look up", topic, "", schema);
        return id == null ? null : id.asInt();
    }

    int register(String topic, Schema schema) {
        return require(topic, post("register", topic, "/versions", schema));
    }

    private @Nullable JsonNode post(String verb, String topic, String pathSuffix, Schema schema) {
        return call(
                verb + " the schema of " + subject(topic),
                "id",
                server -> exchange(server, path(topic) + pathSuffix, schema));
    }

    private static int require(String topic, @Nullable JsonNode id) {
        if (id == null) {
            throw new RegistryUnavailableException("the schema registry " + lacks(topic));
        }
        return id.asInt();
    }

    private static String lacks(String topic) {
        return "lacks this release's schema under " + subject(topic) + "; check its URL, or run `sluice topics`";
    }

    private static String path(String topic) {
        return "/subjects/" + URLEncoder.encode(subject(topic), UTF_8);
    }

    private static String subject(String topic) {
        return topic + "-value";
    }

    /** Returns one field of the answer, or null if every server says that there is no such thing. */
    private @Nullable JsonNode call(String action, String field, Question question) {
        List<Server> servers = settings.servers();
        StringJoiner faults = new StringJoiner("; ");
        int denials = 0;
        int first = preferred;
        for (int i = 0; i < servers.size(); i++) {
            int index = (first + i) % servers.size();
            Server server = servers.get(index);
            try {
                Answer answer = question.ask(server);
                if (answer.has(field)) {
                    preferred = index;
                    return answer.body().get(field);
                }
                denials += answer.saysUnknown() ? 1 : 0;
                faults.add(server.url() + " " + answer.fault());
            } catch (RegistryUnavailableException e) {
                faults.add(server.url() + " " + e.getMessage());
            } catch (IOException e) {
                faults.add(server.url() + " failed with " + e.getClass().getSimpleName() + ": " + e.getMessage());
            }
        }
        // A server that lags may deny what one that is down has.
        if (denials == servers.size()) {
            return null;
        }
        throw new RegistryUnavailableException("cannot " + action + ": the schema registry at " + faults);
    }

    private Answer exchange(Server server, String path, @Nullable Schema posted) throws IOException {
        HttpURLConnection http = open(server, path);
        try {
            if (posted != null) {
                http.setRequestProperty("Content-Type", MEDIA_TYPE);
                http.setDoOutput(true);
                try (OutputStream body = http.getOutputStream()) {
                    body.write(JSON.writeValueAsBytes(Map.of("schema", posted.toString())));
                }
            }
            int status = http.getResponseCode();
            boolean failed = status >= HttpURLConnection.HTTP_BAD_REQUEST;
            try (InputStream body = failed ? http.getErrorStream() : http.getInputStream()) {
                return new Answer(status, parse(body == null ? new byte[0] : body.readNBytes(MAX_ANSWER_BYTES)));
            }
        } finally {
            http.disconnect();
        }
    }

    private HttpURLConnection open(Server server, String path) throws IOException {
        HttpURLConnection http =
                (HttpURLConnection) URI.create(server.url() + path).toURL().openConnection();
        http.setConnectTimeout(settings.connectTimeoutMillis());
        http.setReadTimeout(settings.readTimeoutMillis());
        // Credentials go only to the servers that the operator named.
        http.setInstanceFollowRedirects(false);
        http.setRequestProperty("Accept", MEDIA_TYPE + ", application/json");
        Password authorization = server.authorization();
        if (authorization != null) {
            http.setRequestProperty("Authorization", authorization.value());
        }
        SSLSocketFactory tls = settings.tls();
        if (tls != null && http instanceof HttpsURLConnection https) {
            https.setSSLSocketFactory(tls);
        }
        return http;
    }

    private static JsonNode parse(byte[] body) throws IOException {
        try {
            return JSON.readTree(body);
        } catch (JacksonException e) {
            // A proxy's error page: its status says enough.
            return MissingNode.getInstance();
        }
    }
}
