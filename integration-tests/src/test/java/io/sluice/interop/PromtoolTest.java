package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sluice.harness.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The alerts and the dashboard's queries, as Prometheus reads them. */
class PromtoolTest {
    private static final Path MONITORING = Container.DEPLOY.resolve("helm/sluice/monitoring");
    private static final Path ALERTS = MONITORING.resolve("alerts.yaml");
    private static final Path TESTS = MONITORING.resolve("alerts_test.yaml");

    @TempDir
    Path dir;

    @Test
    void theAlertsAreValidAndFireWhenTheyShould() {
        promtool("check", ALERTS).succeeded();
        promtool("test", TESTS).succeeded();
    }

    @Test
    void everyAlertHasATestAndAPlaceInTheManual() throws IOException {
        List<String> alerts =
                Manifests.parse(Files.readString(ALERTS)).objects().getFirst().findValuesAsText("alert");

        assertThat(alerts).isNotEmpty();
        assertThat(Files.readString(TESTS)).contains(alerts);
        assertThat(Files.readString(Program.HOME.resolve("docs/deploying.md"))).contains(alerts);
    }

    @Test
    void anAlertThatWaitsForTheWholeBoundFailsItsTest() throws IOException {
        Files.writeString(dir.resolve("alerts.yaml"), Files.readString(ALERTS).replace("_seconds / 2", "_seconds"));

        assertThat(promtool("test", Files.copy(TESTS, dir.resolve("alerts_test.yaml")))
                        .failed())
                .contains("SluiceGatewayGoingStale");
    }

    @Test
    void theDashboardsQueriesAreValid() throws IOException {
        List<String> queries = new ObjectMapper()
                .readTree(MONITORING.resolve("dashboard.json").toFile())
                .findValuesAsText("expr");

        assertThat(queries).isNotEmpty();
        check(queries).succeeded();
        check(List.of("rate(sluice_edge_records_total)")).failed();
    }

    private Tools.Result check(List<String> queries) throws IOException {
        ObjectNode file = new ObjectMapper().createObjectNode();
        ArrayNode rules =
                file.putArray("groups").addObject().put("name", "queries").putArray("rules");
        for (String query : queries) {
            rules.addObject()
                    .put("record", "query" + rules.size())
                    .put("expr", query.replace("$__rate_interval", "1m"));
        }
        return promtool("check", Files.writeString(dir.resolve("queries.json"), file.toString()));
    }

    private Tools.Result promtool(String verb, Path file) {
        return Tools.run(dir, Map.of(), List.of("promtool", verb, "rules", file.toString()));
    }
}
