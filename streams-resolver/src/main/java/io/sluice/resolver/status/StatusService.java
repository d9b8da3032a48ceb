package io.sluice.resolver.status;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.sluice.proto.status.DescribePartitionsRequest;
import io.sluice.proto.status.DescribePartitionsResponse;
import io.sluice.proto.status.PartitionReport;
import io.sluice.proto.status.ResolverStatusGrpc;
import io.sluice.resolver.store.PartitionStatus;
import io.sluice.resolver.store.Sources;
import io.sluice.resolver.stream.ResolverStream;
import io.sluice.tls.grpc.ChannelPool;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.tls.grpc.Reply;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks Kafka and the other instances at once, and answers with whatever came back. It never waits on a thread. */
public final class StatusService extends ResolverStatusGrpc.ResolverStatusImplBase implements AutoCloseable {
    private static final long PATIENCE_MILLIS = 1000;
    private static final DescribePartitionsRequest FORWARDED =
            DescribePartitionsRequest.newBuilder().setForwarded(true).build();

    private final LogEnds logEnds;
    private final ChannelPool peers;
    private final String bootstrap;
    private final Clock clock;
    private volatile @Nullable Supplier<ResolverStream> stream;
    private volatile Supplier<String> heartbeatProblem = () -> "";

    public StatusService(KafkaSettings kafka, GrpcTransport transport, Clock clock) {
        this.logEnds = new LogEnds(kafka);
        this.peers = new ChannelPool(transport);
        this.bootstrap = kafka.bootstrapServers();
        this.clock = clock;
    }

    /** Starts answering from whichever stream is the current one. */
    public void serve(Supplier<ResolverStream> current, Supplier<String> heartbeatProblem) {
        this.heartbeatProblem = heartbeatProblem;
        stream = current;
    }

    @Override
    public void describePartitions(
            DescribePartitionsRequest request, StreamObserver<DescribePartitionsResponse> caller) {
        Supplier<ResolverStream> current = stream;
        if (current == null) {
            caller.onError(Status.UNAVAILABLE
                    .withDescription("the resolver is not running")
                    .asException());
            return;
        }
        // Read with the local state, so that a wait for others does not make that look old.
        long now = clock.millis();
        List<CompletableFuture<PartitionReport>> partitions = partitions(current.get(), request.getForwarded());
        CompletableFuture<DescribePartitionsResponse.Builder> whole = request.getForwarded()
                ? CompletableFuture.completedFuture(DescribePartitionsResponse.newBuilder())
                : log();
        for (CompletableFuture<PartitionReport> partition : partitions) {
            whole = whole.thenCombine(partition, DescribePartitionsResponse.Builder::addPartitions);
        }
        var _ = whole.whenComplete((response, failure) -> {
            if (failure != null) {
                caller.onError(failure);
            } else {
                caller.onNext(response.setTimeMillis(now)
                        .setHeartbeatProblem(heartbeatProblem.get())
                        .build());
                caller.onCompleted();
            }
        });
    }

    private CompletableFuture<DescribePartitionsResponse.Builder> log() {
        DescribePartitionsResponse.Builder log = DescribePartitionsResponse.newBuilder();
        return logEnds.read().orTimeout(PATIENCE_MILLIS, TimeUnit.MILLISECONDS).handle((ends, failure) -> {
            if (failure == null) {
                return log.addAllLogEnds(ends);
            }
            return log.setLogProblem(Throwables.getCausalChain(failure).stream()
                    .filter(KafkaUnavailableException.class::isInstance)
                    .map(cause -> String.valueOf(cause.getMessage()))
                    .findFirst()
                    .orElse("no answer from Kafka at " + bootstrap));
        });
    }

    private List<CompletableFuture<PartitionReport>> partitions(ResolverStream serving, boolean forwarded) {
        Map<HostAndPort, CompletableFuture<DescribePartitionsResponse>> asked = new HashMap<>();
        List<CompletableFuture<PartitionReport>> reports = new ArrayList<>();
        for (PartitionStatus status : serving.partitions()) {
            int partition = reports.size();
            HostAndPort owner = status.isActive() || forwarded ? null : serving.remoteOwner(partition);
            reports.add(
                    owner == null
                            ? CompletableFuture.completedFuture(local(status, serving.self()))
                            : asked.computeIfAbsent(owner, this::ask)
                                    .thenApply(response -> response.getPartitions(partition))
                                    .exceptionally(failure -> unreachable(owner, failure)));
        }
        return reports;
    }

    private CompletableFuture<DescribePartitionsResponse> ask(HostAndPort owner) {
        ManagedChannel peer = peers.to(owner, owner);
        Reply<DescribePartitionsResponse> reply = new Reply<>();
        ResolverStatusGrpc.newStub(peer)
                .withDeadlineAfter(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                .describePartitions(FORWARDED, reply);
        return reply.first();
    }

    private static PartitionReport unreachable(HostAndPort owner, Throwable failure) {
        return PartitionReport.newBuilder()
                .setOwner(owner.toString())
                .setProblem("cannot ask " + owner + ": " + Reply.explain(failure))
                .build();
    }

    private static PartitionReport local(PartitionStatus status, HostAndPort self) {
        PartitionReport.Builder report = PartitionReport.newBuilder();
        if (!status.isActive()) {
            return report.setProblem("being assigned or restored").build();
        }
        report.setOwner(self.toString());
        PartitionStatus.Vouched vouched = status.vouched();
        if (vouched == null) {
            return report.setProblem("no heartbeat resolved yet by " + self).build();
        }
        for (String source : Sources.declaredIn(vouched.checkpoint())) {
            report.putSourceMillis(source, vouched.checkpoint().getHeartbeatMillisOrThrow(source));
        }
        return report.setPosition(status.committedPosition())
                .setMarkMillis(vouched.markMillis())
                .setHeartbeatMillis(Sources.resolverMillis(vouched.checkpoint()))
                .setPendingFanOuts(vouched.pendingFanOuts())
                .build();
    }

    @Override
    public void close() {
        stream = null;
        logEnds.close();
        peers.close();
    }
}
