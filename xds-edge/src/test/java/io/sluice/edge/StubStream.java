package io.sluice.edge;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.envoyproxy.envoy.service.discovery.v3.AggregatedDiscoveryServiceGrpc;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.grpc.Channel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.grpc.stub.MetadataUtils;
import io.sluice.api.xds.Positions;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** A Delta xDS stream on the stub that Envoy's API generates. It reads a response only when asked for one. */
final class StubStream implements ClientResponseObserver<DeltaDiscoveryRequest, DeltaDiscoveryResponse> {
    private static final int WAIT_SECONDS = 20;

    private final BlockingQueue<DeltaDiscoveryResponse> responses = new LinkedBlockingQueue<>();
    private final CompletableFuture<Status> ended = new CompletableFuture<>();
    private ClientCallStreamObserver<DeltaDiscoveryRequest> requests;

    StubStream(Channel channel, String positionsHeader) {
        Metadata headers = new Metadata();
        if (positionsHeader != null) {
            headers.put(Metadata.Key.of(Positions.HEADER, Metadata.ASCII_STRING_MARSHALLER), positionsHeader);
        }
        var _ = AggregatedDiscoveryServiceGrpc.newStub(channel)
                .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
                .deltaAggregatedResources(this);
    }

    StubStream send(DeltaDiscoveryRequest.Builder request) {
        requests.onNext(request.build());
        return this;
    }

    /** Waits for the next response, and ACKs it. */
    DeltaDiscoveryResponse next() throws InterruptedException {
        requests.request(1);
        DeltaDiscoveryResponse response = responses.poll(WAIT_SECONDS, SECONDS);
        assertThat(response)
                .as("a response; the stream's status is %s", ended.getNow(null))
                .isNotNull();
        send(Xds.subscribe(response.getTypeUrl()).setResponseNonce(response.getNonce()));
        return response;
    }

    List<String> nextEntries() throws InterruptedException {
        return Xds.entries(next());
    }

    /** Waits for the end of the stream, before which no further response may come. */
    Status end() throws Exception {
        requests.request(Integer.MAX_VALUE);
        Status status = ended.get(WAIT_SECONDS, SECONDS);
        assertThat(responses).isEmpty();
        return status;
    }

    @Override
    public void beforeStart(ClientCallStreamObserver<DeltaDiscoveryRequest> requestStream) {
        requests = requestStream;
        requests.disableAutoRequestWithInitial(0);
    }

    @Override
    public void onNext(DeltaDiscoveryResponse response) {
        responses.add(response);
    }

    @Override
    public void onError(Throwable error) {
        ended.complete(Status.fromThrowable(error));
    }

    @Override
    public void onCompleted() {
        ended.complete(Status.OK);
    }
}
