package io.sluice.cli.status;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.envoyproxy.envoy.service.status.v3.ClientStatusResponse;
import io.sluice.api.name.ActorName;
import io.sluice.api.xds.ClientStatus;
import io.sluice.cli.flags.ClientFlags;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.status.DescribePartitionsResponse;
import io.sluice.proto.v1.Progress;
import io.sluice.tls.grpc.ChannelPool;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks all of a deployment's resolvers and edges at once. It keeps its connections, and is safe for any thread. */
public final class Survey implements AutoCloseable {
    /** Many missed heartbeats, and still far short of the point at which gateways give up. */
    public static final Duration STALLED_AFTER = Duration.ofSeconds(10);

    /** How long each stage usually has to answer. One that does not is a finding, and no reason to keep waiting. */
    public static final Duration PATIENCE = Duration.ofSeconds(3);

    private static final int DNS_THREADS = 8;

    private final List<HostAndPort> resolvers;
    private final List<HostAndPort> edges;
    private final @Nullable KafkaSettings kafka;
    private final Questions ask;
    private final ExecutorService dns = Executors.newFixedThreadPool(
            DNS_THREADS,
            new ThreadFactoryBuilder()
                    .setNameFormat("status-dns-%d")
                    .setDaemon(true)
                    .build());

    /**
     * Dials only when first asked something.
     *
     * @param edges a host name stands for all of its addresses
     * @param kafka asked only when no resolver can say where the log ends; without it, their word is taken
     * @param timeout how long each stage has to answer
     */
    public Survey(
            List<HostAndPort> resolvers,
            List<HostAndPort> edges,
            @Nullable KafkaSettings kafka,
            GrpcTransport transport,
            Duration timeout) {
        this.resolvers = resolvers.stream().distinct().toList();
        this.edges = edges.stream().distinct().toList();
        this.kafka = kafka;
        this.ask = new Questions(new ChannelPool(transport), timeout);
    }

    public static Survey open(ClientFlags deployment, Duration timeout) {
        return new Survey(
                deployment.resolvers(),
                deployment.edges(),
                deployment.kafkaIfGiven().orElse(null),
                deployment.transport(),
                timeout);
    }

    public PipelineStatus pipeline() {
        return pipeline(STALLED_AFTER);
    }

    /** Counts a stage as stalled if it adds more delay than {@code limit}. */
    public PipelineStatus pipeline(Duration limit) {
        List<CompletableFuture<Answer<DescribePartitionsResponse>>> partitions =
                resolvers.stream().map(ask::partitions).toList();
        CompletableFuture<List<Findings.Edge>> served = askEdges(
                this::examine, name -> new Findings.Edge(unresolved(name), unresolved(name), unresolved(name)));
        List<Answer<DescribePartitionsResponse>> resolved = all(partitions).join();
        Instant now = Instant.now();
        boolean vouched = resolved.stream()
                .map(Answer::value)
                .anyMatch(response -> response != null && response.getLogEndsCount() > 0);
        Answer<List<Long>> log = vouched || kafka == null ? null : KafkaQuestion.logEnds(kafka, ask.timeout());
        return Diagnosis.of(new Findings(now, resolved, log, served.join()), limit);
    }

    public ActorStatus actor(ActorName actor) {
        List<CompletableFuture<Answer<ActorDescription>>> descriptions =
                resolvers.stream().map(resolver -> ask.actor(resolver, actor)).toList();
        CompletableFuture<List<Answer<ClientStatusResponse>>> clients =
                askEdges(edge -> ask.clients(edge, ClientStatus.ACTOR_HEADER, actor.toString()), Survey::unresolved);
        // Every resolver gives the same answer, so the first will do.
        CompletableFuture<List<Answer<ActorDescription>>> described = all(descriptions);
        descriptions.forEach(description -> {
            var _ = description.thenAccept(answer -> {
                if (answer.value() != null) {
                    described.complete(List.of(answer));
                }
            });
        });
        return Holders.of(actor, described.join(), clients.join());
    }

    @Override
    public void close() {
        dns.shutdownNow();
        ask.channels().close();
    }

    private CompletableFuture<Findings.Edge> examine(EdgeAddress edge) {
        CompletableFuture<Answer<Progress>> progress = ask.progress(edge);
        CompletableFuture<Answer<Boolean>> ready = ask.ready(edge);
        CompletableFuture<Answer<ClientStatusResponse>> clients =
                ask.clients(edge, ClientStatus.VIEW_HEADER, ClientStatus.SUMMARY);
        return CompletableFuture.allOf(progress, ready, clients)
                .thenApply(done -> new Findings.Edge(progress.join(), ready.join(), clients.join()));
    }

    private <T> CompletableFuture<List<T>> askEdges(
            Function<EdgeAddress, CompletableFuture<T>> question, Function<HostAndPort, T> ifUnresolved) {
        List<CompletableFuture<List<T>>> byName = edges.stream()
                .map(name -> lookUp(name)
                        .thenCompose(found -> found.isEmpty()
                                ? CompletableFuture.completedFuture(List.of(ifUnresolved.apply(name)))
                                : all(found.stream().map(question).toList())))
                .toList();
        return all(byName)
                .thenApply(lists -> lists.stream().flatMap(List::stream).toList());
    }

    private CompletableFuture<List<EdgeAddress>> lookUp(HostAndPort name) {
        return CompletableFuture.supplyAsync(() -> EdgeAddress.behind(name, addressesOf(name.getHost())), dns)
                .orTimeout(ask.timeout().toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(failure -> List.of());
    }

    private static List<InetAddress> addressesOf(String host) {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <T> Answer<T> unresolved(HostAndPort name) {
        return Answer.failed(name.toString(), "its name does not resolve", false);
    }

    private static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
    }
}
