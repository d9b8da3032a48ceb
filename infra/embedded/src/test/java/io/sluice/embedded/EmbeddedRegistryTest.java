package io.sluice.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(30)
class EmbeddedRegistryTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String V1 = recordWith("");
    private static final String V2 = recordWith("{\"name\":\"note\",\"type\":\"string\",\"default\":\"\"}");

    private record Answer(int status, JsonNode body) {
        int number(String field) {
            return body.required(field).asInt();
        }
    }

    @TempDir
    Path dir;

    private EmbeddedRegistry registry;

    @BeforeEach
    void start() {
        registry = EmbeddedRegistry.start(dir, 0);
    }

    @AfterEach
    void stop() {
        registry.close();
    }

    @Test
    void aSchemaKeepsItsIdAcrossSubjectsSpacingAndRestarts() throws Exception {
        int first = post("/subjects/a/versions", V1).number("id");
        int second = post("/subjects/a/versions", V2).number("id");
        assertThat(second).isNotEqualTo(first);

        registry.close();
        registry = EmbeddedRegistry.start(dir, 0);

        assertThat(post("/subjects/a/versions", V1.replace(",", " , ")).number("id"))
                .isEqualTo(first);
        assertThat(post("/subjects/b/versions", V2).number("id")).isEqualTo(second);
        assertThat(post("/subjects/a?normalize=false", V2).number("version")).isEqualTo(2);
        assertThat(get("/schemas/ids/" + first).body().get("schema").asText()).isEqualTo(V1);
        assertThat(get("/subjects").body().toString()).isEqualTo("[\"a\",\"b\"]");
        assertThat(get("/subjects/a/versions").body().toString()).isEqualTo("[1,2]");
        assertThat(get("/subjects/a/versions/1").number("id")).isEqualTo(first);
        assertThat(get("/subjects/a/versions/latest").number("id")).isEqualTo(second);
    }

    @Test
    void aSchemaThatCannotReadTheLatestIsRefused() throws Exception {
        post("/subjects/a/versions", V1);

        Answer refusal = post("/subjects/a/versions", recordWith("{\"name\":\"needed\",\"type\":\"int\"}"));

        assertThat(refusal.status()).isEqualTo(409);
        assertThat(get("/subjects/a/versions").body().toString()).isEqualTo("[1]");
    }

    @Test
    void whatIsMissingOrMalformedGetsConfluentsErrorCode() throws Exception {
        post("/subjects/a/versions", V1);

        assertThat(post("/subjects/other", V1).number("error_code")).isEqualTo(40401);
        assertThat(get("/subjects/a/versions/9").number("error_code")).isEqualTo(40402);
        assertThat(post("/subjects/a", V2).number("error_code")).isEqualTo(40403);
        assertThat(get("/schemas/ids/9").number("error_code")).isEqualTo(40403);
        assertThat(get("/schemas/ids/9").status()).isEqualTo(404);
        assertThat(post("/subjects/a/versions", "{").number("error_code")).isEqualTo(42201);
        assertThat(post("/subjects/a/versions", "\"Nameless\"").number("error_code"))
                .isEqualTo(42201);
    }

    @Test
    void aBodyThatIsNotLabelledJsonRegistersNothing() throws Exception {
        assertThat(post("/subjects/a/versions", V1, "text/plain").status()).isEqualTo(415);
        assertThat(get("/subjects").body()).isEmpty();
    }

    @Test
    void aDamagedOrNewerFileStopsTheStartAndIsKept() throws Exception {
        Path file = dir.resolve("schemas.json");
        for (String contents : new String[] {"{\"format\":1,\"vers", "{\"format\":2}"}) {
            Files.writeString(file, contents);

            assertThatThrownBy(() -> EmbeddedRegistry.start(dir, 0)).hasMessageContaining(file.toString());
            assertThat(file).hasContent(contents);
        }
    }

    private static String recordWith(String field) {
        return "{\"type\":\"record\",\"name\":\"R\",\"fields\":[" + field + "]}";
    }

    private Answer get(String path) throws Exception {
        return send(HttpRequest.newBuilder(URI.create(registry.url() + path)));
    }

    private Answer post(String path, String schema) throws Exception {
        return post(path, schema, "application/vnd.schemaregistry.v1+json");
    }

    private Answer post(String path, String schema, String type) throws Exception {
        return send(HttpRequest.newBuilder(URI.create(registry.url() + path))
                .header("Content-Type", type)
                .POST(BodyPublishers.ofString(JSON.writeValueAsString(Map.of("schema", schema)))));
    }

    private static Answer send(HttpRequest.Builder request) throws Exception {
        HttpResponse<String> response = HTTP.send(request.build(), BodyHandlers.ofString());
        return new Answer(response.statusCode(), JSON.readTree(response.body()));
    }
}
