package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import io.sluice.edge.stream.StreamLimits;
import io.sluice.harness.Deployment;
import io.sluice.harness.FreePorts;
import io.sluice.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The chart, as helm renders it. No cluster is involved. */
class HelmTest {
    private static final Path CHART = Container.DEPLOY.resolve("helm/sluice");
    /** The longest valid name, on one stream and waiting for its answer, with a fifth more for the collector. */
    private static final long HEAP_BYTES_PER_NAME = 1_200;

    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"substrate", "standalone"})
    void anExamplePassesTheLintAndItsCommandsParse(String example) {
        helm("lint", example, "--strict").succeeded();

        assertThat(render(example).pods()).hasSizeGreaterThan(6).allSatisfy(pod -> {
            Container container = pod.container();
            if (container.args().isEmpty()) {
                // The commands' pod, one of whose variables is for a single command.
                container.running("hold").parse();
            } else {
                container.parse();
            }
        });
    }

    @Test
    void aWrongFlagValueOrVariableDoesNotParse() {
        Container edge = render("standalone").pod("sluice-edge-0").container();
        Container misspelt = edge.replacing("--state-dir", "--store-dir");

        assertThatThrownBy(misspelt::parse).hasMessageContaining("--store-dir");
        assertThatThrownBy(edge.with("SLUICE_ADMIN", "7712")::parse).hasMessageContaining("host:port");
        assertThatThrownBy(edge.with("SLUICE_ACTOR_CA", "ca.pem")::parse).hasMessageContaining("does not read");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image.repository=                       | set image.repository
            kafka.bootstrap=                        | set kafka.bootstrap
            kafka.registry=                         | set kafka.registry
            tls.source=secrets                      | .tlsSecret, since
            ingress.callers=null                    | set ingress.callers
            bridge.database=                        | set bridge.database
            bridge.database=postgres://me:pw@db/ate | holds a password
            edge.args={--insecure}                  | always uses mutual TLS
            edge.replica=3                          | replica
            egress.maxStalenessSeconds=2            | maxStalenessSeconds
            operators={spiffe://example.com/*}      | operators
            """)
    void aMissingOrUnsafeValueIsRefusedByName(String setting, String message) {
        assertThat(helm("template", "substrate", "--set", setting).failed()).contains(message);
    }

    @Test
    void everyPodIsRestricted() {
        assertThat(render("substrate").pods()).isNotEmpty().allSatisfy(pod -> {
            JsonNode context = pod.main().required("securityContext");
            assertThat(pod.spec().at("/securityContext/runAsNonRoot").asText()).isEqualTo("true");
            assertThat(pod.spec().at("/securityContext/seccompProfile/type").asText())
                    .isEqualTo("RuntimeDefault");
            assertThat(context.path("readOnlyRootFilesystem").asText()).isEqualTo("true");
            assertThat(context.path("allowPrivilegeEscalation").asText()).isEqualTo("false");
            assertThat(context.at("/capabilities/drop/0").asText()).isEqualTo("ALL");
        });
    }

    @Test
    void probesCanReachEachRolesAdminPort() {
        assertThat(render("substrate").pods())
                .filteredOn(pod -> pod.main().has("readinessProbe"))
                .hasSize(10)
                .allSatisfy(pod -> assertThat(pod.container().environment())
                        .containsEntry("SLUICE_ADMIN", "0.0.0.0:" + pod.main().at("/ports/0/containerPort")));
    }

    @Test
    void commandsCanReachEveryResolverAndEdgeThatIsNotReady() {
        Manifests manifests = render("substrate");
        Map<String, String> variables =
                manifests.pod("sluice-commands-0").container().environment();
        List<String> addresses =
                List.of((variables.get("SLUICE_RESOLVER") + "," + variables.get("SLUICE_EDGE")).split(","));

        for (String pod : List.of("sluice-resolver-0", "sluice-resolver-1", "sluice-edge-0", "sluice-edge-1")) {
            assertThat(manifests.servicesOf(manifests.pod(pod)))
                    .filteredOn(service ->
                            service.at("/spec/publishNotReadyAddresses").asBoolean())
                    .map(service -> Manifests.host(service) + ":" + service.at("/spec/ports/0/port"))
                    .containsAnyElementsOf(addresses);
        }
    }

    @Test
    void aLongerDrainGetsALongerGrace() {
        Manifests.Pod egress =
                render("substrate", "--set", "egress.drainSeconds=300").pod("sluice-egress-0");
        int beforeSignal = egress.main().at("/lifecycle/preStop/sleep/seconds").asInt();

        assertThat(egress.container().args()).contains("--drain-timeout=300s");
        assertThat(egress.spec().path("terminationGracePeriodSeconds").asInt()).isGreaterThan(300 + beforeSignal);
    }

    @Test
    void anEdgesHeapHoldsAsManyNamesAsItAdmits() {
        Manifests.Pod edge = render("standalone").pod("sluice-edge-0");
        String limit = edge.main().at("/resources/limits/memory").asText();
        String options = edge.container().environment().get(Container.JAVA_OPTIONS);
        long limitBytes = Long.parseLong(limit.replace("Gi", "")) << 30;
        int heapPercent = Integer.parseInt(options.replace("-XX:MaxRAMPercentage=", ""));

        assertThat(limitBytes * heapPercent / 100).isGreaterThan(StreamLimits.DEFAULT.names() * HEAP_BYTES_PER_NAME);
    }

    @Test
    void theChartCarriesTheAlertsAndTheDashboardUnchanged() throws IOException {
        Manifests manifests = render("substrate");

        assertThat(manifests.ofKind("PrometheusRule"))
                .extracting(rule -> rule.get("spec"))
                .isEqualTo(Manifests.parse(Files.readString(CHART.resolve("monitoring/alerts.yaml")))
                        .objects());
        assertThat(manifests
                        .ofKind("ConfigMap")
                        .getFirst()
                        .at("/data/sluice.json")
                        .asText())
                .isEqualToIgnoringWhitespace(Files.readString(CHART.resolve("monitoring/dashboard.json")));
    }

    @Test
    void theDefaultImageIsThisRelease() throws IOException {
        String image =
                render("substrate").pod("sluice-edge-0").main().path("image").asText();

        try (ContainerHost host = new ContainerHost(dir, List.of())) {
            assertThat(host.run(new Container("version", List.of("--version"), Map.of())))
                    .isEqualTo(image.replace("registry.example.com/sluice:", "sluice ") + "\n");
        }
    }

    @Test
    void itsCommandsWorkTogetherOnCertificatesLikeSubstrates() throws IOException {
        TestKafka kafka = TestKafka.shared();
        Manifests manifests = render(
                "substrate",
                "--set=kafka.secret=,kafka.prefix=" + kafka.newPrefix() + ",topics.partitions=2",
                "--set=kafka.bootstrap=" + kafka.bootstrapServers() + ",kafka.registry=" + kafka.registryUrl(),
                "--set=ingress.enabled=false,bridge.enabled=false,edge.replicas=1,egress.replicas=1",
                "--set=egress.ateApi=,egress.interceptCaSecret=,egress.credentialProviders=null");
        Map<String, HostAndPort> addresses = Maps.toMap(
                List.of("sluice-resolver-0", "sluice-resolver-1", "sluice-edge-0", "sluice-egress-0"),
                pod -> FreePorts.next());
        Map<String, Container> containers = localContainers(manifests, addresses);
        HostAndPort control = FreePorts.next();
        List<String> names =
                manifests.ofKind("Service").stream().map(Manifests::host).toList();

        try (ContainerHost host = new ContainerHost(dir, names)) {
            host.run(containers.get("sluice-topics-0"));
            addresses.entrySet().stream()
                    .map(pod ->
                            host.serve(containers.get(pod.getKey()).with("SLUICE_CONTROL", control), pod.getValue()))
                    .toList()
                    .forEach(Deployment.Role::awaitReady);
            Container commands = containers.get("sluice-commands-0").with("SLUICE_TIMEOUT", "60s");
            host.run(commands.running("actor", "create", "shop/agent"));

            // At least one of the two has to ask the other.
            for (String resolver : List.of("sluice-resolver-0", "sluice-resolver-1")) {
                String address =
                        resolver + ".ate-system.svc:" + addresses.get(resolver).getPort();
                assertThat(host.run(commands.running("list", "--resolver=" + address)))
                        .contains("shop/agent");
            }
            assertThat(host.run(commands.running("status"))).contains("2 instances", "/sa/atenet-egress");
            assertThat(host.run(commands.running("hold", "--for=1m", "--gateway=" + control)))
                    .contains("held until");
        }
    }

    /** Each pod's container, with its volumes filled, and each Service's port replaced by that of one of its pods. */
    private Map<String, Container> localContainers(Manifests manifests, Map<String, HostAndPort> addresses) {
        PodVolumes volumes = new PodVolumes(dir, manifests);
        Map<String, Container> containers = new HashMap<>();
        manifests.pods().forEach(pod -> containers.put(pod.name(), volumes.mount(pod)));
        addresses.forEach((pod, address) -> manifests
                .servicesOf(manifests.pod(pod))
                .forEach(service -> {
                    String host = Manifests.host(service) + ":";
                    containers.replaceAll((name, container) ->
                            container.replacing(host + service.at("/spec/ports/0/port"), host + address.getPort()));
                }));
        return containers;
    }

    private Manifests render(String example, String... flags) {
        return Manifests.parse(helm("template", example, flags).succeeded());
    }

    private Tools.Result helm(String verb, String example, String... flags) {
        List<String> command = new ArrayList<>(List.of("helm", verb, CHART.toString()));
        command.add("--namespace=" + Manifests.NAMESPACE);
        command.add("--kube-version=1.36.0");
        command.add("--values=" + CHART.resolveSibling("examples").resolve(example + ".yaml"));
        if (verb.equals("template")) {
            command.add("--name-template=sluice");
        }
        command.addAll(List.of(flags));
        return Tools.run(dir, Map.of(), command);
    }
}
