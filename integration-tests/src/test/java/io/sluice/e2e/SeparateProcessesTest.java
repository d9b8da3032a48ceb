package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.name.ActorName;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.Download;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.events.ActorState;
import io.sluice.events.Mutation;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.Program;
import io.sluice.testing.TestKafka;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** A resolver, an edge and a gateway, each started from the launcher as a process of its own. */
@TestMethodOrder(OrderAnnotation.class)
class SeparateProcessesTest {
    private static final Duration SOON = Duration.ofSeconds(30);
    private static final String LOOKUPS = "sluice_client_lookups_total";

    @TempDir
    static Path dir;

    private static Deployment sluice;
    private static Role resolver;
    private static Role edge;
    private static Role gateway;

    @BeforeAll
    static void start() throws IOException {
        TestKafka kafka = TestKafka.shared();
        KafkaSettings settings =
                KafkaSettings.of(new Topics(kafka.newPrefix()), kafka.bootstrapServers(), kafka.registryUrl());
        sluice = new Deployment(dir, settings, 2, Program.QUICK_START);
        resolver = sluice.startResolver();
        edge = sluice.startEdge();
        gateway = sluice.startEgress(List.of(edge.address()), "--drain-timeout=1h");
        Stream.of(resolver, edge, gateway).forEach(Role::awaitReady);
    }

    @AfterAll
    static void stop() {
        sluice.close();
    }

    @Test
    void revocation() throws Exception {
        ScriptedActor actor = running("revoked");
        ActorClient client = sluice.client(gateway, actor.identity());
        ScriptedActor other = running("bystander");
        Download bystander = download(other);

        Download underFirstPolicy = new Download(sluice.hold(client));
        publish(actor.allow(sluice.origin().rules()));
        assertThat(underFirstPolicy.cutAtNanos()).succeedsWithin(SOON);

        Download underSecondPolicy = new Download(sluice.hold(client));
        publish(actor.enter(ActorState.SUSPENDED));
        assertThat(underSecondPolicy.cutAtNanos()).succeedsWithin(SOON);

        sluice.assertForbidden(client);
        assertThat(bystander.cutAtNanos()).isNotDone();
        publish(other.enter(ActorState.SUSPENDED));
    }

    @Test
    void boundToTheUid() throws Exception {
        ScriptedActor first = running("namesake");
        Download download = download(first);

        ScriptedActor second = running("namesake");

        assertThat(download.cutAtNanos()).succeedsWithin(SOON);
        sluice.assertForbidden(sluice.client(gateway, first.identity()));
        sluice.hold(sluice.client(gateway, second.identity())).close();
    }

    /** X6: concurrent first requests share one lookup, and none of them is refused. */
    @Test
    void onDemand() throws Exception {
        ActorClient client = sluice.client(gateway, running("crowded").identity());
        double before = gateway.admin().metric(LOOKUPS);
        List<Callable<Socket>> requests = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            requests.add(() -> sluice.hold(client));
        }

        ExecutorService threads = Executors.newFixedThreadPool(20);
        try {
            for (Future<Socket> tunnel : threads.invokeAll(requests)) {
                tunnel.get().close();
            }
        } finally {
            threads.shutdownNow();
        }

        assertThat(gateway.admin().metric(LOOKUPS)).isEqualTo(before + 1);
    }

    /** X3: "not found" does not end the watch. */
    @Test
    void anActorThatAppearsLaterIsPushedWithoutAnotherLookup() throws Exception {
        ScriptedActor actor = new ScriptedActor(new ActorName("test", "late"));
        ActorClient client = sluice.client(gateway, actor.identity());
        sluice.assertForbidden(client);
        double lookups = gateway.admin().metric(LOOKUPS);

        publish(actor.runWith(sluice.origin().rules()));
        Download download = new Download(sluice.hold(client));
        publish(actor.enter(ActorState.SUSPENDED));
        assertThat(download.cutAtNanos()).succeedsWithin(SOON);
        sluice.assertForbidden(client);
        publish(actor.enter(ActorState.RUNNING));
        sluice.hold(client).close();

        assertThat(gateway.admin().metric(LOOKUPS)).isEqualTo(lookups);
    }

    /** X1: what was deleted while the gateway had no edge is cut when it has one again, and nothing else is. */
    @Test
    void noSpuriousCuts() throws Exception {
        ScriptedActor kept = new ScriptedActor(new ActorName("test", "kept"));
        Mutation grant = kept.runWith(sluice.origin().rules());
        publish(grant);
        ScriptedActor deleted = running("deleted");
        Download keptDownload = download(kept);
        Download deletedDownload = download(deleted);

        edge.program().close();
        resolver.program().stop();
        sluice.publisher().publish(grant).join();
        sluice.publisher().publish(deleted.enter(ActorState.DELETED)).join();
        resolver.program().start();
        edge.program().start();
        Stream.of(resolver, edge, gateway).forEach(Role::awaitReady);

        assertThat(deletedDownload.cutAtNanos()).succeedsWithin(SOON);
        sluice.hold(sluice.client(gateway, running("after").identity())).close();
        assertThat(keptDownload.cutAtNanos()).isNotDone();
        publish(kept.enter(ActorState.SUSPENDED));
    }

    @Test
    void everyRoleServesHealthAndItsOwnMetrics() {
        assertThat(resolver.admin().get("/metrics")).contains("sluice_resolver_");
        assertThat(edge.admin().get("/metrics")).contains("sluice_edge_");
        assertThat(gateway.admin().get("/metrics")).contains("sluice_egress_");
        assertThat(Stream.of(resolver, edge, gateway).map(role -> role.admin().get("/healthz")))
                .containsOnly("alive\n");
    }

    /** Last, because it ends the gateway. The other tests leave no tunnel open. */
    @Test
    @Order(Integer.MAX_VALUE)
    void afterSigtermTunnelsGoOnAndStayRevocableUntilTheLastEnds() throws Exception {
        ScriptedActor revoked = running("draining");
        Download revokedDownload = download(revoked);
        ScriptedActor last = running("last");
        Download lastDownload = download(last);

        gateway.program().handle().destroy();

        gateway.program().awaitUntil(() -> !gateway.admin().isReady());
        assertThat(gateway.admin().get("/healthz")).isEqualTo("alive\n");
        publish(revoked.enter(ActorState.SUSPENDED));
        assertThat(revokedDownload.cutAtNanos()).succeedsWithin(SOON);
        assertThatThrownBy(() -> download(last)).isInstanceOf(ConnectException.class);
        assertThat(lastDownload.cutAtNanos()).isNotDone();

        publish(last.enter(ActorState.SUSPENDED));
        gateway.program().awaitExit();
        assertThat(gateway.program().output())
                .as("the audit log, on standard output")
                .containsPattern("\"event\":\"cut\".*\"actor\":\"test/last\"");
    }

    private static ScriptedActor running(String name) throws InterruptedException {
        ScriptedActor actor = new ScriptedActor(new ActorName("test", name));
        publish(actor.runWith(sluice.origin().rules()));
        return actor;
    }

    private static Download download(ScriptedActor actor) throws IOException {
        return new Download(sluice.hold(sluice.client(gateway, actor.identity())));
    }

    private static void publish(Mutation mutation) throws InterruptedException {
        sluice.publish(edge, List.of(mutation));
    }
}
