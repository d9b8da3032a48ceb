package io.sluice.ingress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.sluice.api.name.ActorName;
import io.sluice.harness.Link;
import io.sluice.harness.Pipeline;
import io.sluice.pep.client.ClientConfig;
import io.sluice.pep.ingress.WorkerPort;
import io.sluice.pep.ingress.routing.Binding;
import io.sluice.pep.ingress.routing.RoutingConfig;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The ingress with its real router, broker, resolver and edge, in front of stand-ins for Substrate. */
@Timeout(90)
class BindingsUnderLoadTest {
    private static final int ROUNDS = 16;
    private static final int REQUESTS_PER_ROUND = 32;

    private static Pipeline pipeline;

    private Substrate substrate;
    private Link toEdge;

    enum Cache {
        EDGE_UP,
        EDGE_DOWN,
        OFF
    }

    @BeforeAll
    static void startThePipeline(@TempDir Path dir) {
        pipeline = new Pipeline(dir, Duration.ofMinutes(1));
        until(pipeline.startResolver(dir.resolve("resolver"))::isReady);
    }

    @AfterAll
    static void stopThePipeline() {
        pipeline.close();
    }

    @BeforeEach
    void start() {
        substrate = new Substrate(pipeline);
        toEdge = new Link(Pipeline.addressOf(pipeline.edge.address()));
    }

    @AfterEach
    void stop() throws IOException {
        toEdge.close();
        substrate.close();
    }

    static Stream<Arguments> portsAndCaches() {
        return Stream.of(WorkerPort.CONNECT, WorkerPort.PROXY)
                .flatMap(port -> Stream.of(Cache.values()).map(cache -> arguments(port, cache)));
    }

    // P9 as well: each cut closes pooled connections just as other requests take them.
    @ParameterizedTest
    @MethodSource("portsAndCaches")
    void suspendsAndMovesUnderLoadCostNoMoreThanThePostsTheyCut(WorkerPort port, Cache cache) {
        List<ActorName> actors = substrate.create(3);
        try (Ingress ingress =
                new Ingress(substrate, port, config -> withEdge(config).withCache(cache != Cache.OFF))) {
            ingress.getEach(actors);
            if (cache != Cache.OFF) {
                actors.forEach(actor -> moveAndAwaitTheEdge(ingress, actor));
            }
            if (cache == Cache.EDGE_DOWN) {
                toEdge.reset();
            }

            Random random = new Random(port.number() + cache.name().length());
            for (int round = 0; round < ROUNDS; round++) {
                disturbUnderLoad(ingress, actors, random, round % 2 == 0 ? substrate::suspend : substrate::move);
            }

            assertThat(substrate.history.violations()).isEmpty();
            assertThat(substrate.history.requests()).isEqualTo(actors.size() + ROUNDS * REQUESTS_PER_ROUND);
            if (cache == Cache.OFF) {
                assertThat(ingress.count("cache.hits")).isZero();
            } else {
                assertThat(ingress.count("cache.hits")).isGreaterThan((double) ingress.control.calls());
                assertThat(ingress.count("cache.evictions", "cause", "stale")
                                + ingress.count("cache.evictions", "cause", "reset"))
                        .as("times that the load met a stale binding")
                        .isPositive();
            }
        }
    }

    @Test
    void anUpdateFromTheEdgeMovesTrafficWithNoCallAndARemovalMakesTheNextRequestWakeTheActor() {
        List<ActorName> actors = substrate.create(1);
        ActorName actor = actors.getFirst();
        try (Ingress ingress = new Ingress(substrate, WorkerPort.CONNECT, this::withEdge)) {
            ingress.getEach(actors);

            moveAndAwaitTheEdge(ingress, actor);
            ingress.send("POST", actor).join();
            assertThat(ingress.control.calls()).isEqualTo(1);

            substrate.suspend(actor);
            until(() -> ingress.count("cache.evictions", "cause", "removed") == 1);
            ingress.send("POST", actor).join();
            assertThat(ingress.control.calls()).isEqualTo(2);

            assertThat(ingress.count("cache.evictions", "cause", "stale")).isZero();
            assertThat(substrate.history.violations()).isEmpty();
        }
    }

    @Test
    void fiftyWarmActorsCostFiftyCallsWithAnEdgeAndMoreWithout() {
        List<ActorName> actors = substrate.create(50);
        try (Ingress watching = new Ingress(substrate, WorkerPort.CONNECT, this::withEdge);
                Ingress alone = new Ingress(substrate, WorkerPort.CONNECT, UnaryOperator.identity())) {
            watching.getEach(actors);
            alone.getEach(actors);

            // The second gateway's entries are the younger, so once they have all expired the first's would have too.
            await().pollInterval(Duration.ofMillis(250)).atMost(Pipeline.SOON).until(() -> {
                alone.getEach(actors);
                watching.getEach(actors);
                return alone.control.calls() >= 2L * actors.size();
            });

            assertThat(watching.control.calls()).isEqualTo(actors.size());
            assertThat(watching.count("resume.calls")).isEqualTo(actors.size());
            assertThat(substrate.history.violations()).isEmpty();
        }
    }

    @Test
    void withTheCacheOffEachRequestCostsACall() {
        List<ActorName> actors = substrate.create(1);
        try (Ingress ingress = new Ingress(substrate, WorkerPort.CONNECT, config -> config.withCache(false))) {
            for (int request = 0; request < 5; request++) {
                ingress.getEach(actors);
            }

            assertThat(ingress.control.calls()).isEqualTo(5);
            assertThat(substrate.history.violations()).isEmpty();
        }
    }

    /** One disturbance to a round, so that no request is chased by more of them than its retries allow for. */
    private static void disturbUnderLoad(
            Ingress ingress, List<ActorName> actors, Random random, Consumer<ActorName> disturbance) {
        List<CompletableFuture<Void>> requests = new ArrayList<>();
        for (int i = 0; i < REQUESTS_PER_ROUND; i++) {
            requests.add(
                    ingress.send(random.nextBoolean() ? "GET" : "POST", actors.get(random.nextInt(actors.size()))));
        }
        requests.get(random.nextInt(Ingress.CALLERS)).join();
        disturbance.accept(actors.get(random.nextInt(actors.size())));
        requests.forEach(CompletableFuture::join);
    }

    private void moveAndAwaitTheEdge(Ingress ingress, ActorName actor) {
        InetAddress worker = substrate.move(actor);
        until(() -> {
            Binding cached = ingress.router.cached(actor);
            return cached != null && cached.worker().equals(worker);
        });
    }

    private RoutingConfig withEdge(RoutingConfig config) {
        return config.withEdges(ClientConfig.of(List.of(toEdge.address()), GrpcTransport.insecure()));
    }

    private static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10)).atMost(Pipeline.SOON).until(condition);
    }
}
