package io.sluice.embedded;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.sluice.embedded.SchemaStore.Version;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** The calls of Confluent's REST API that Avro serializers and deserializers make. */
final class RegistryApi implements HttpHandler {
    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final ObjectMapper JSON = new ObjectMapper();

    private interface Action {
        Object answer(Matcher path, HttpExchange exchange) throws RegistryError, IOException;
    }

    private record Route(Pattern request, Action action) {
        static Route of(String request, Action action) {
            return new Route(Pattern.compile(request.replace("*", "([^/]+)")), action);
        }
    }

    private final List<Route> routes;

    RegistryApi(SchemaStore store) {
        routes = List.of(
                Route.of("GET /schemas/ids/*", (path, exchange) -> Map.of("schema", store.schema(path.group(1)))),
                Route.of("GET /subjects", (path, exchange) -> store.subjects()),
                Route.of(
                        "GET /subjects/*/versions",
                        (path, exchange) -> store.versions(path.group(1)).stream()
                                .map(Version::version)
                                .toList()),
                Route.of(
                        "GET /subjects/*/versions/*",
                        (path, exchange) -> select(store.versions(path.group(1)), path.group(2))),
                Route.of("POST /subjects/*", (path, exchange) -> store.lookUp(path.group(1), schemaIn(exchange))),
                Route.of(
                        "POST /subjects/*/versions",
                        (path, exchange) -> store.register(path.group(1), schemaIn(exchange))));
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            try {
                respond(exchange, 200, answer(exchange));
            } catch (RegistryError e) {
                respond(
                        exchange,
                        e.httpStatus(),
                        Map.of("error_code", e.code(), "message", String.valueOf(e.getMessage())));
            }
        }
    }

    private Object answer(HttpExchange exchange) throws RegistryError, IOException {
        String request =
                exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
        for (Route route : routes) {
            Matcher path = route.request().matcher(request);
            if (path.matches()) {
                return route.action().answer(path, exchange);
            }
        }
        throw new RegistryError(RegistryError.NOT_FOUND, "the embedded registry does not offer this call");
    }

    private static Version select(List<Version> versions, String wanted) throws RegistryError {
        if (wanted.equals("latest") || wanted.equals("-1")) {
            return versions.getLast();
        }
        return versions.stream()
                .filter(version -> String.valueOf(version.version()).equals(wanted))
                .findFirst()
                .orElseThrow(() -> new RegistryError(RegistryError.UNKNOWN_VERSION, "no such version"));
    }

    private static Schema schemaIn(HttpExchange exchange) throws RegistryError, IOException {
        // A web page can post a form to loopback, but cannot label it JSON without the server's consent.
        String type = exchange.getRequestHeaders().getFirst("Content-Type");
        if (type == null || !type.matches("application/([\\w.]+\\+)?json(;.*)?")) {
            throw new RegistryError(RegistryError.NOT_JSON, "the Content-Type must be JSON");
        }
        byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new RegistryError(RegistryError.TOO_LARGE, "a request may take " + MAX_BODY_BYTES + " bytes");
        }
        try {
            JsonNode request = JSON.readTree(body);
            if (!request.path("schemaType").asText("AVRO").equals("AVRO")
                    || !request.path("schema").isTextual()) {
                throw new RegistryError(RegistryError.INVALID_SCHEMA, "the request must hold an Avro schema as text");
            }
            return new Schema.Parser().parse(request.path("schema").asText());
        } catch (JacksonException | AvroRuntimeException | NullPointerException e) {
            // Avro reports a type name that it does not know with a NullPointerException.
            throw new RegistryError(RegistryError.INVALID_SCHEMA, "invalid schema: " + e.getMessage());
        }
    }

    private static void respond(HttpExchange exchange, int status, Object answer) throws IOException {
        byte[] body = JSON.writeValueAsBytes(answer);
        exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
