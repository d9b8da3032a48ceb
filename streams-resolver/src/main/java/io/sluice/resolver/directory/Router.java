package io.sluice.resolver.directory;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.cache.RemovalListener;
import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Labels;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.ActorDirectoryGrpc.ActorDirectoryBlockingStub;
import io.sluice.proto.directory.AtespaceDescription;
import io.sluice.proto.directory.DescribeActorRequest;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.proto.directory.DescribeActorsRequest;
import io.sluice.proto.directory.DescribeAtespaceRequest;
import io.sluice.proto.directory.DescribePastRequest;
import io.sluice.proto.directory.HistoryPage;
import io.sluice.proto.directory.ListActorsRequest;
import io.sluice.proto.directory.PastDescription;
import io.sluice.proto.directory.ReadHistoryRequest;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.resolver.stream.LogReaders;
import io.sluice.resolver.stream.ResolverStream;
import io.sluice.tls.grpc.GrpcTransport;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.streams.errors.InvalidStateStoreException;

/** Takes each read to the instance that runs its partition, and tries again while partitions move. Blocks its caller. */
final class Router implements AutoCloseable {
    private static final int MAX_PEERS = 128;
    private static final int MAX_BATCH_NAMES = 10_000;
    // A paused owner neither answers nor refuses, so a description is asked for again from whoever owns it by then.
    private static final Duration ATTEMPT = Duration.ofSeconds(2);
    private static final Duration REPLAYING_ATTEMPT = Duration.ofSeconds(5);
    private static final Duration COUNTING_ATTEMPT = Duration.ofSeconds(10);

    @FunctionalInterface
    private interface Read<S> {
        void from(S source) throws InterruptedException;
    }

    // Another one after each rebuild.
    private final Supplier<ResolverStream> stream;
    private final LogReaders log;
    private final LoadingCache<HostAndPort, ManagedChannel> peers;

    Router(Supplier<ResolverStream> stream, LogReaders log, GrpcTransport transport) {
        this.log = log;
        this.stream = stream;
        RemovalListener<HostAndPort, ManagedChannel> shutdown =
                removal -> Objects.requireNonNull(removal.getValue()).shutdownNow();
        this.peers = CacheBuilder.newBuilder()
                .maximumSize(MAX_PEERS)
                .removalListener(shutdown)
                .build(CacheLoader.from(peer -> transport.channel(peer).build()));
    }

    DescribeActorResponse describe(DescribeActorRequest request) throws InterruptedException {
        ActorName name = new ActorName(request.getAtespace(), request.getName());
        DescribeActorResponse.Builder response = DescribeActorResponse.newBuilder();
        route(
                name.partition(stream.get().partitions().size()),
                request.getForwarded(),
                local -> response.mergeFrom(local.describe(name, request.getMinPosition())),
                owner -> response.mergeFrom(owner.withDeadlineAfter(ATTEMPT.toMillis(), TimeUnit.MILLISECONDS)
                        .describeActor(request.toBuilder().setForwarded(true).build())));
        return response.build();
    }

    void describe(DescribeActorsRequest request, Pages pages) throws InterruptedException {
        if (request.getNamesCount() > MAX_BATCH_NAMES) {
            throw new InvalidInputException("names", "must be at most " + MAX_BATCH_NAMES);
        }
        int partitionCount = stream.get().partitions().size();
        Map<Integer, List<ActorName>> byPartition = request.getNamesList().stream()
                .map(ActorName::parse)
                .collect(Collectors.groupingBy(name -> name.partition(partitionCount)));
        for (Map.Entry<Integer, List<ActorName>> names : byPartition.entrySet()) {
            int partition = names.getKey();
            long minPosition = request.getMinPositionsOrDefault(partition, 0);
            Batch batch = new Batch(names.getValue(), pages);
            route(
                    partition,
                    request.getForwarded(),
                    local -> local.describe(batch, minPosition),
                    owner -> describeThere(owner, partition, minPosition, batch));
        }
        pages.flush();
    }

    private static void describeThere(ActorDirectoryBlockingStub owner, int partition, long minPosition, Batch batch)
            throws InterruptedException {
        DescribeActorsRequest.Builder rest =
                DescribeActorsRequest.newBuilder().setForwarded(true).putMinPositions(partition, minPosition);
        batch.unanswered().forEach(name -> rest.addNames(name.toString()));
        Iterator<ActorDescription> actors =
                Pages.unpack(owner.withDeadlineAfter(ATTEMPT.toMillis(), TimeUnit.MILLISECONDS)
                        .describeActors(rest.build()));
        while (actors.hasNext()) {
            batch.answer(actors.next());
        }
    }

    void list(ListActorsRequest request, Listing listing) throws InterruptedException {
        if (!request.getAtespace().isEmpty()) {
            Labels.require("atespace", request.getAtespace());
        }
        if (request.hasForwardedPartition()) {
            list(request, request.getForwardedPartition(), request.getForwardedAfter(), listing);
            return;
        }
        // Every partition has a copy of the shared documents.
        int partitions =
                request.getRejectedAtespaces() ? 1 : stream.get().partitions().size();
        for (int partition = 0; partition < partitions; partition++) {
            list(request, partition, "", listing);
        }
    }

    private void list(ListActorsRequest request, int partition, String after, Listing listing)
            throws InterruptedException {
        requirePartition(partition);
        listing.startPartition(after);
        route(partition, request.hasForwardedPartition(), local -> local.list(request, listing), owner -> {
            Iterator<ActorDescription> actors = listing.ask(
                    owner,
                    request.toBuilder()
                            .setForwardedPartition(partition)
                            .setForwardedAfter(listing.last())
                            .build());
            while (actors.hasNext()) {
                listing.send(actors.next());
            }
        });
    }

    AtespaceDescription describe(DescribeAtespaceRequest request) throws InterruptedException {
        Labels.require("atespace", request.getAtespace());
        if (request.hasForwardedPartition()) {
            return describe(request, request.getForwardedPartition());
        }
        AtespaceDescription.Builder whole = describe(request, 0).toBuilder();
        for (int partition = 1; partition < stream.get().partitions().size(); partition++) {
            AtespaceDescription part = describe(request, partition);
            whole.setRunningActors(whole.getRunningActors() + part.getRunningActors())
                    .setFanOutPending(whole.getFanOutPending() || part.getFanOutPending())
                    .addAllPositions(part.getPositionsList());
        }
        return whole.build();
    }

    private AtespaceDescription describe(DescribeAtespaceRequest request, int partition) throws InterruptedException {
        requirePartition(partition);
        Duration attempt = request.getCountRunning() ? COUNTING_ATTEMPT : ATTEMPT;
        AtespaceDescription.Builder part = AtespaceDescription.newBuilder();
        route(
                partition,
                request.hasForwardedPartition(),
                local -> part.mergeFrom(local.describe(request)),
                owner -> part.mergeFrom(owner.withDeadlineAfter(attempt.toMillis(), TimeUnit.MILLISECONDS)
                        .describeAtespace(request.toBuilder()
                                .setForwardedPartition(partition)
                                .build())));
        return part.build();
    }

    HistoryPage history(ReadHistoryRequest request) throws InterruptedException {
        Subject subject = Subject.of(request.getAtespace(), request.getName());
        if (request.getLimit() < 1) {
            throw new InvalidInputException("limit", "must be at least 1");
        }
        HistoryPage.Builder page = HistoryPage.newBuilder();
        route(
                subject.partition(stream.get().partitions().size()),
                request.getForwarded(),
                local -> page.mergeFrom(new PastReads(local, subject, log).history(request)),
                owner -> page.mergeFrom(owner.withDeadlineAfter(REPLAYING_ATTEMPT.toMillis(), TimeUnit.MILLISECONDS)
                        .readHistory(request.toBuilder().setForwarded(true).build())));
        return page.build();
    }

    PastDescription describe(DescribePastRequest request) throws InterruptedException {
        Subject subject = Subject.of(request.getAtespace(), request.getName());
        long millis = PastReads.millis(request);
        PastDescription.Builder past = PastDescription.newBuilder();
        route(
                subject.partition(stream.get().partitions().size()),
                request.getForwarded(),
                local -> past.mergeFrom(new PastReads(local, subject, log).describe(millis)),
                owner -> past.mergeFrom(owner.withDeadlineAfter(REPLAYING_ATTEMPT.toMillis(), TimeUnit.MILLISECONDS)
                        .describePast(request.toBuilder().setForwarded(true).build())));
        return past.build();
    }

    private void requirePartition(int partition) {
        if (partition < 0 || partition >= stream.get().partitions().size()) {
            throw Status.INVALID_ARGUMENT
                    .withDescription("there is no partition " + partition)
                    .asRuntimeException();
        }
    }

    private void route(int partition, boolean forwarded, Read<LocalReads> here, Read<ActorDirectoryBlockingStub> there)
            throws InterruptedException {
        Patience patience = new Patience();
        while (!readHere(partition, here)) {
            if (forwarded) {
                throw Status.UNAVAILABLE
                        .withDescription("partition " + partition + " is not served here")
                        .asRuntimeException();
            }
            HostAndPort owner = stream.get().remoteOwner(partition);
            if (owner != null && readThere(owner, there)) {
                return;
            }
            patience.check((owner == null ? "a resolver" : owner) + " to serve partition " + partition);
            Thread.sleep(Patience.SLICE.toMillis());
        }
    }

    private boolean readHere(int partition, Read<LocalReads> read) throws InterruptedException {
        ResolverStream serving = stream.get();
        PartitionStatus status = serving.partitions().get(partition);
        if (!status.isActive()) {
            return false;
        }
        try {
            read.from(new LocalReads(partition, status, serving.reader(partition)));
            return true;
        } catch (InvalidStateStoreException e) {
            return false;
        }
    }

    private boolean readThere(HostAndPort owner, Read<ActorDirectoryBlockingStub> read) throws InterruptedException {
        ManagedChannel peer = peers.getUnchecked(owner);
        try {
            read.from(ActorDirectoryGrpc.newBlockingStub(peer));
            return true;
        } catch (StatusRuntimeException e) {
            if (e.getStatus().getCode() == Status.Code.UNAVAILABLE) {
                // Otherwise a peer that was down for long would stay unreachable for up to two minutes after its
                // return.
                peer.resetConnectBackoff();
                return false;
            }
            if (e.getStatus().getCode() == Status.Code.DEADLINE_EXCEEDED) {
                return false;
            }
            if (e.getStatus().getCode() == Status.Code.OUT_OF_RANGE) {
                // This is an answer, and the same whichever instance gives it.
                throw e;
            }
            throw e.getStatus()
                    .augmentDescription("from the resolver at " + owner)
                    .asRuntimeException();
        }
    }

    @Override
    public void close() {
        peers.invalidateAll();
    }
}
