package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.Download;
import io.sluice.cli.dev.SampleOrigin;
import io.sluice.harness.Outcome;
import io.sluice.harness.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;

/** Policies, from the commands that set and show them to the tunnels that they allow and cut. */
abstract class PolicyScenarios {
    private final Dev dev;

    PolicyScenarios(Dev dev) {
        this.dev = dev;
    }

    @Test
    void onlyARealChangeCutsATunnel() throws Exception {
        ActorClient client = dev.runningActor("test/steady");
        Download download = dev.download(client);
        String generation = dev.get("test/steady").path("generation").asText();

        Path printed = Files.writeString(
                dev.dir.resolve("printed.yaml"),
                dev.sluice("policy", "get", "test/steady").succeeded());
        dev.sluice("policy", "set", "test/steady", "-f", printed.toString()).succeeded();
        dev.sluice("actor", "resume", "test/steady").succeeded();
        assertThat(dev.get("test/steady").path("generation").asText())
                .isNotEmpty()
                .isEqualTo(generation);
        dev.assertGreeted(client);
        assertThat(download.cutAtNanos()).isNotDone();

        dev.sluice("policy", "set", "test/steady", "--name", "extra", "-f", dev.policy("extra.test"))
                .succeeded();
        assertThat(download.cutAtNanos()).succeedsWithin(Duration.ofSeconds(30));
        dev.assertGreeted(client);
        assertThat(dev.sluice("get", "test/steady").succeeded()).contains("extra.test", SampleOrigin.HOST);
    }

    @Test
    void aSharedDocumentReachesItsAtespaceAndOnlyARealChangeCuts() throws Exception {
        ActorClient client = dev.runningActor("team/member");
        dev.sluice("actor", "create", "team/asleep").succeeded();
        Download first = dev.download(client);
        String[] set = {"policy", "set", "--atespace", "team", "-f", dev.policy("shared.test")};

        assertThat(dev.sluice(set).succeeded()).contains("affects 1 running Actor of", "of atespace team set");
        assertThat(dev.sluice("get", "team/member").succeeded())
                .contains("default (version 1)", "default (version 1, shared by atespace team)", "shared.test")
                .doesNotContain("Pending");
        assertThat(first.cutAtNanos()).succeedsWithin(Duration.ofSeconds(30));
        assertThat(dev.sluice("policy", "get", "--atespace", "team").succeeded())
                .contains("shared.test");

        JsonNode before = dev.get("team/member");
        assertThat(dev.sluice(set).succeeded())
                .isEqualToIgnoringNewLines("shared policy default of atespace team unchanged");
        assertThat(dev.get("team/member")).isEqualTo(before);

        // The second command plans from the first one's change, although that did not wait.
        dev.sluice("policy", "delete", "--atespace", "team", "--no-wait").succeeded();
        assertThat(dev.sluice("policy", "delete", "--atespace", "team").succeeded())
                .contains("unchanged");
        assertThat(dev.sluice("get", "team/member").succeeded()).doesNotContain("shared");
        dev.sluice("policy", "delete", "--atespace", "team", "--name", "typo").failed(1, "no shared policy document");
        dev.sluice("policy", "delete", "team/member", "--atespace", "team").failed(2, "not both");
        dev.sluice("policy", "get").failed(2, "--atespace");
    }

    @Test
    void anHttpsRuleIsInterceptedUnderARootOfItsOwnAndAudited() throws Exception {
        ActorClient trustingTheStack = dev.runningActor("test/intercepted");
        Path https = Files.writeString(
                dev.dir.resolve("https.yaml"),
                "rules: [{https: {hostnames: [%s], ports: {numbers: [%s]}}}]"
                        .formatted(SampleOrigin.HOST, dev.origin().getPort()));
        dev.sluice("policy", "set", "test/intercepted", "-f", https.toString()).succeeded();
        String root = Files.readString(dev.folder.interceptionRoot());

        dev.assertGreeted(dev.clientOf("test/intercepted", dev.rootsWithInterception()));

        assertThatThrownBy(() -> dev.assertGreeted(trustingTheStack)).isInstanceOf(SSLHandshakeException.class);
        assertThat(root).containsOnlyOnce("BEGIN").contains("BEGIN CERTIFICATE");
        String line = "\"stage\":\"http\",\"outcome\":\"allowed\",\"actor\":\"test/intercepted\"";
        dev.awaitUntil(() -> Files.readString(dev.folder.auditLog()).contains(line));
    }

    @Test
    void explainAgreesWithTheGatewayOnTheVerdictAndTheRule() throws Exception {
        Matcher httpPort = Pattern.compile("http: .*\\[(\\d+)]").matcher(Files.readString(dev.folder.samplePolicy()));
        assertThat(httpPort.find()).isTrue();
        List<ExplainedRequest> requests = ExplainedRequest.table(
                Integer.parseInt(httpPort.group(1)), dev.origin().getPort());
        Path entries = Files.write(
                dev.dir.resolve("explained.yaml"),
                requests.stream().map(ExplainedRequest::yaml).toList());
        dev.sluice("apply", "-f", entries.toString()).succeeded();
        Path roots = dev.rootsWithInterception();

        for (ExplainedRequest request : requests) {
            Outcome outcome = dev.sluice("explain", request.actor(), request.url(), "--json");
            JsonNode explained = new ObjectMapper().readTree(outcome.out());
            dev.issueCertificate(request.actor());
            ActorClient client = dev.clientOf(request.actor(), roots);
            Throwable refusal = catchThrowable(
                    () -> client.get(request.origin(), request.tls(), "/").close());

            assertThat(explained.at("/reasons/0/code").asText("allowed"))
                    .as(request.name())
                    .isEqualTo(request.verdict());
            assertThat(outcome.exitCode()).as("%s: %s", request.name(), refusal).isEqualTo(refusal == null ? 0 : 1);
            if (refusal == null) {
                String audited =
                        ".*\"actor\":\"" + request.actor() + "\".*\"rule\":" + explained.at("/rule/index") + "\\b.*";
                dev.awaitUntil(() ->
                        Files.readAllLines(dev.folder.auditLog()).stream().anyMatch(line -> line.matches(audited)));
            }
        }
    }

    @Test
    void applyAndListHandleManyActors() throws Exception {
        StringBuilder entries = new StringBuilder();
        for (int i = 0; i < 500; i++) {
            entries.append("{\"actor\": \"bulk/a").append(i).append("\", \"state\": \"running\"}\n");
        }

        dev.sluice(
                        "apply",
                        "-f",
                        Files.writeString(dev.dir.resolve("bulk.jsonl"), entries)
                                .toString())
                .succeeded();
        dev.sluice("actor", "delete", "bulk/a7").succeeded();

        assertThat(dev.sluice("list", "bulk").succeeded().lines().filter(line -> line.contains("bulk/a")))
                .hasSize(499);
        dev.sluice("get", "bulk/a7").failed(1, "no Actor bulk/a7");

        dev.sluice("policy", "set", "--atespace", "bulk", "-f", dev.policy("bulk.test"))
                .failed(2, "499 running", "--yes");
        assertThat(dev.sluice("policy", "set", "--atespace", "bulk", "-f", dev.policy("bulk.test"), "--yes")
                        .succeeded())
                .contains("affects 499 running Actors", "of atespace bulk set");
        assertThat(new ObjectMapper()
                        .readTree(dev.sluice("list", "bulk", "--json").succeeded()))
                .hasSize(499)
                .allMatch(actor -> !actor.path("generation").asText().isEmpty());
    }

    @Test
    void watchShowsEachGenerationAndTheRemoval() throws Exception {
        dev.runningActor("test/watched");
        List<String> arguments =
                List.of("watch", "test/watched", "--dir", dev.folder.root().toString());

        try (Program watch = new Program(Program.sluice("", arguments), dev.dir.resolve("watch.log"))) {
            String first = dev.get("test/watched").path("generation").asText();
            watch.awaitUntil(() -> watch.output().contains(first));
            dev.sluice("policy", "set", "test/watched", "-f", dev.policy("next.test"))
                    .succeeded();
            watch.awaitUntil(() -> watch.output().contains("next.test"));
            dev.sluice("policy", "delete", "test/watched").succeeded();
            watch.awaitUntil(() -> watch.output().contains("no policy"));
        }
    }
}
