package io.sluice.bench.edge;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import io.envoyproxy.envoy.config.core.v3.Node;
import io.envoyproxy.envoy.service.discovery.v3.AggregatedDiscoveryServiceGrpc;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A plain Delta xDS stream on a connection of its own. It ACKs every response, and fails on any that it did not expect. */
final class Subscriber implements StreamObserver<DeltaDiscoveryResponse>, AutoCloseable {
    private static final AtomicInteger NODES = new AtomicInteger();

    private final ManagedChannel channel;
    // java-control-plane reads the node from every request.
    private final DeltaDiscoveryRequest blank;
    // The rest is guarded by this.
    private final StreamObserver<DeltaDiscoveryRequest> requests;
    private CompletableFuture<Void> answered = new CompletableFuture<>();
    private Predicate<Resource> expected = resource -> false;
    private int awaited;
    private Throwable failure;

    Subscriber(XdsServer server, SslContext tls, Metadata headers) {
        channel = NettyChannelBuilder.forAddress(new InetSocketAddress(
                        server.address().getHost(), server.address().getPort()))
                .sslContext(tls)
                .directExecutor()
                // A fixed window, so that the load sends no pings to tune it.
                .flowControlWindow(1 << 20)
                .disableRetry()
                .build();
        blank = DeltaDiscoveryRequest.newBuilder()
                .setNode(Node.newBuilder().setId(server.nodePrefix() + NODES.incrementAndGet()))
                .setTypeUrl(server.typeUrl())
                .build();
        requests = AggregatedDiscoveryServiceGrpc.newStub(channel)
                .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
                .deltaAggregatedResources(this);
    }

    /** Starts all the operations, and then waits for them. */
    static void awaitAll(Stream<CompletableFuture<Void>> operations) {
        CompletableFuture.allOf(operations.toArray(CompletableFuture<?>[]::new))
                .orTimeout(1, TimeUnit.MINUTES)
                .join();
    }

    /** Subscribes to the names, and completes when as many resources have come. */
    CompletableFuture<Void> subscribe(List<String> names) {
        return ask(request().addAllResourceNamesSubscribe(names), Resource::hasResource);
    }

    DeltaDiscoveryRequest.Builder request() {
        return blank.toBuilder();
    }

    /** Sends a request, and completes when each name that it subscribes to has had an {@code answer}. */
    synchronized CompletableFuture<Void> ask(DeltaDiscoveryRequest.Builder request, Predicate<Resource> answer) {
        CompletableFuture<Void> done = expect(request.getResourceNamesSubscribeCount(), answer);
        requests.onNext(request.build());
        return done;
    }

    /** Completes when that policy has come under that name. The peers send it wrapped in another message. */
    CompletableFuture<Void> expect(String name, ByteString policy) {
        return expect(
                1,
                resource -> resource.getName().equals(name)
                        && resource.getResource().getValue().endsWith(policy));
    }

    @Override
    public synchronized void onNext(DeltaDiscoveryResponse response) {
        awaited -= response.getResourcesCount();
        if (awaited < 0
                || response.getRemovedResourcesCount() > 0
                || !response.getResourcesList().stream().allMatch(expected)) {
            onError(new IllegalStateException("unexpected: " + Ascii.truncate(response.toString(), 1000, "...")));
            return;
        }
        requests.onNext(request().setResponseNonce(response.getNonce()).build());
        if (awaited == 0) {
            answered.complete(null);
        }
    }

    @Override
    public synchronized void onError(Throwable cause) {
        failure = cause;
        answered.completeExceptionally(cause);
    }

    @Override
    public void onCompleted() {
        onError(new IllegalStateException("the server ended the stream"));
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    private synchronized CompletableFuture<Void> expect(int count, Predicate<Resource> each) {
        awaited = count;
        expected = each;
        answered = failure == null ? new CompletableFuture<>() : CompletableFuture.failedFuture(failure);
        return answered;
    }
}
