package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.common.net.HostAndPort;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.Download;
import io.sluice.harness.Deployment;
import io.sluice.harness.FreePorts;
import io.sluice.harness.HoldingOrigin;
import io.sluice.harness.Outcome;
import io.sluice.testing.TestKafka;
import io.sluice.tls.MutualTls;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Compose file, as docker-compose reads it. No container engine is involved. */
class ComposeTest {
    private static final Path FILE = Container.DEPLOY.resolve("compose.yaml");

    @TempDir
    Path dir;

    @Test
    void everyCommandAndVariableParses() throws IOException {
        Map<String, Container> containers = new HashMap<>(containers(services()));
        // One of its variables is for a single command.
        containers.put("sluice", containers.get("sluice").running("hold"));

        assertThat(containers).containsKeys("pki", "topics", "resolver", "edge", "egress", "bridge");
        containers.values().forEach(Container::parse);
    }

    @Test
    void aMisspeltKeyIsRefused() throws IOException {
        Path broken = Files.writeString(
                dir.resolve("compose.yaml"), Files.readString(FILE).replace("read_only:", "readonly:"));

        assertThat(config(broken).failed()).contains("readonly");
    }

    @Test
    void everyPortIsOnLoopback() throws IOException {
        assertThat(services().findParents("published"))
                .isNotEmpty()
                .allSatisfy(port -> assertThat(port.path("host_ip").asText()).isEqualTo("127.0.0.1"));
    }

    @Test
    void theGatewaySharesNoNetworkWithKafkaOrTheRegistry() throws IOException {
        JsonNode services = services();

        for (String unguarded : List.of("kafka", "registry")) {
            assertThat(ImmutableList.copyOf(services.at("/egress/networks").fieldNames()))
                    .isNotEmpty()
                    .noneMatch(services.required(unguarded).required("networks")::has);
        }
    }

    @Test
    void theBrokerHasTheSettingsThatSluiceRecommends() throws IOException {
        JsonNode environment = services().at("/kafka/environment");

        assertThat(Pattern.compile("([a-z.]+\\.(?:backoff|interval)\\.ms)=(\\d+)")
                        .matcher(Outcome.of(List.of("topics", "--print")).succeeded())
                        .results())
                .isNotEmpty()
                .allSatisfy(setting -> assertThat(environment
                                .path("KAFKA_"
                                        + Ascii.toUpperCase(setting.group(1).replace('.', '_')))
                                .asText())
                        .as(setting.group(1))
                        .isEqualTo(setting.group(2)));
    }

    @Test
    void itsCommandsOpenATunnelAndCutIt() throws Exception {
        TestKafka kafka = TestKafka.shared();
        String prefix = kafka.newPrefix();
        HostAndPort resolver = FreePorts.next();
        HostAndPort edge = FreePorts.next();
        JsonNode services = services();
        Map<String, Container> local = Maps.transformValues(
                containers(services),
                container -> container
                        .replacing("/etc/sluice", dir)
                        .replacing("/var/lib/sluice", dir)
                        .replacing("kafka:19092", kafka.bootstrapServers())
                        .replacing("http://registry:8081", kafka.registryUrl())
                        .replacing("resolver:7701", "resolver:" + resolver.getPort())
                        .replacing("edge:7702", "edge:" + edge.getPort())
                        .with("SLUICE_PREFIX", prefix));

        try (HoldingOrigin origin = new HoldingOrigin();
                ContainerHost host = new ContainerHost(dir, List.of("resolver", "edge", HoldingOrigin.HOST))) {
            host.run(local.get("pki"));
            host.run(local.get("topics"));
            Container gateway = local.get("egress")
                    .with("SLUICE_CONTROL", FreePorts.next())
                    .with("SLUICE_HOSTS", host.hosts())
                    .with("SLUICE_ALLOW_UPSTREAM", "127.0.0.1/32");
            Deployment.Role serving = host.serve(local.get("edge"), edge);
            serving.program()
                    .awaitUntil(() ->
                            checkHealth(services, serving.admin().address()).exitCode() == 0);
            Deployment.Role egress = host.serve(gateway, FreePorts.next());
            egress.program().awaitUntil(() -> egress.program().output().contains("Listening"));
            // With no resolver yet, no edge can prove itself current.
            checkHealth(services, egress.admin().address()).failed();
            host.serve(local.get("resolver"), resolver).awaitReady();
            egress.awaitReady();

            Container sluice = local.get("sluice").with("SLUICE_TIMEOUT", "60s");
            Path policy = Files.writeString(
                    dir.resolve("policy.yaml"),
                    "rules: [{http: {hostnames: [" + HoldingOrigin.HOST + "], ports: {all: {}}}}]");
            host.run(sluice.running("actor", "create", "demo/agent"));
            host.run(sluice.running("policy", "set", "demo/agent", "-f", policy.toString()));
            host.run(sluice.running("actor", "resume", "demo/agent"));
            Path bundle = Files.writeString(
                    dir.resolve("agent.pem"),
                    host.run(sluice.running("cert", "demo/agent", "--ca=" + dir.resolve("pki/ca-key.pem"))));
            ActorClient actor = new ActorClient(egress.address(), MutualTls.load(bundle, dir.resolve("pki/ca.pem")));

            try (Socket tunnel = actor.get(origin.address(), false, "/")) {
                tunnel.setSoTimeout(0);
                Download download = new Download(tunnel);
                assertThat(download.cutAtNanos()).isNotDone();
                host.run(sluice.running("actor", "suspend", "demo/agent"));
                assertThat(download.cutAtNanos()).succeedsWithin(Duration.ofSeconds(30));
            }
        }
    }

    private Tools.Result checkHealth(JsonNode services, HostAndPort admin) {
        List<String> command = Streams.stream(services.at("/egress/healthcheck/test"))
                .skip(1)
                .map(word -> word.asText().replace("$$", "$"))
                .toList();
        return Tools.run(dir, Map.of("SLUICE_ADMIN", admin.toString()), command);
    }

    private static Map<String, Container> containers(JsonNode services) {
        Map<String, Container> containers = new HashMap<>();
        for (Map.Entry<String, JsonNode> entry : services.properties()) {
            JsonNode service = entry.getValue();
            if (service.required("image").asText().equals("sluice")) {
                Map<String, String> environment = new HashMap<>();
                service.path("environment")
                        .properties()
                        .forEach(variable -> environment.put(
                                variable.getKey(), variable.getValue().asText()));
                List<String> args = Streams.stream(service.required("command"))
                        .map(JsonNode::asText)
                        .toList();
                containers.put(entry.getKey(), new Container(entry.getKey(), args, environment));
            }
        }
        return containers;
    }

    private JsonNode services() throws IOException {
        return new ObjectMapper().readTree(config(FILE).succeeded()).required("services");
    }

    private Tools.Result config(Path file) {
        return Tools.run(
                dir,
                Map.of("SLUICE_DATABASE", "postgres://sluice@db/ate"),
                List.of("docker-compose", "--file=" + file, "--profile=*", "config", "--format=json"));
    }
}
