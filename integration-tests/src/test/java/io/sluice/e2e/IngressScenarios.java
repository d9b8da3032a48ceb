package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.Download;
import org.junit.jupiter.api.Test;

/** What a request through the ingress does to its Actor. */
abstract class IngressScenarios {
    private final Dev dev;

    IngressScenarios(Dev dev) {
        this.dev = dev;
    }

    @Test
    void aRequestWakesAnActorAndWakesItAgainAfterASuspend() throws Exception {
        assertThat(dev.call("test/sleeper").statusCode()).isEqualTo(404);
        dev.sluice("actor", "create", "test/sleeper").succeeded();
        double calls = resumeCalls();

        dev.assertServed("test/sleeper");
        dev.assertServed("test/sleeper");
        assertThat(resumeCalls()).isEqualTo(calls + 1);
        assertThat(dev.sluice("get", "test/sleeper").succeeded())
                .containsIgnoringCase("running")
                .contains("127.0.0.1");

        dev.sluice("actor", "suspend", "test/sleeper").succeeded();
        // The worker and the gateway hear of it a moment apart from the command.
        dev.awaitUntil(() -> {
            dev.assertServed("test/sleeper");
            return resumeCalls() > calls + 1;
        });
        assertThat(dev.sluice("get", "test/sleeper").succeeded()).containsIgnoringCase("running");

        dev.sluice("actor", "delete", "test/sleeper").succeeded();
        dev.awaitUntil(() -> dev.call("test/sleeper").statusCode() == 404);
    }

    @Test
    void aRequestToARunningActorKeepsItsGenerationAndItsWorker() throws Exception {
        ActorClient client = dev.runningActor("test/awake");
        Download download = dev.download(client);
        String generation = dev.get("test/awake").path("generation").asText();
        dev.sluice("actor", "create", "test/placed").succeeded();
        dev.sluice("actor", "resume", "test/placed", "--worker", "127.0.0.9").succeeded();
        JsonNode placed = dev.get("test/placed");

        dev.assertServed("test/awake");
        dev.assertServed("test/placed");

        assertThat(dev.get("test/awake").path("generation").asText())
                .isNotEmpty()
                .isEqualTo(generation);
        assertThat(dev.get("test/placed")).isEqualTo(placed);
        dev.assertGreeted(client);
        assertThat(download.cutAtNanos()).isNotDone();
    }

    private double resumeCalls() {
        return dev.admin().metric("sluice_ingress_resume_calls_total");
    }
}
