package io.sluice.bridge;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.DescribeActorsRequest;
import io.sluice.proto.directory.DescribeActorsResponse;
import io.sluice.proto.directory.ListActorsRequest;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Predicate;

/** Passes a bridge's reads on to the resolver, and fails those that a test picks. */
final class Relay extends ActorDirectoryGrpc.ActorDirectoryImplBase implements AutoCloseable {
    volatile Predicate<DescribeActorsRequest> fails = request -> false;

    private final ManagedChannel channel;
    private final Server server;

    Relay(HostAndPort resolver) throws IOException {
        channel = GrpcTransport.insecure().channel(resolver).build();
        server = GrpcTransport.insecure()
                .server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(this)
                .build()
                .start();
    }

    HostAndPort address() {
        return HostAndPort.fromParts("127.0.0.1", server.getPort());
    }

    @Override
    public void describeActors(DescribeActorsRequest request, StreamObserver<DescribeActorsResponse> responses) {
        if (fails.test(request)) {
            responses.onError(Status.UNAVAILABLE.asRuntimeException());
        } else {
            ActorDirectoryGrpc.newStub(channel).describeActors(request, responses);
        }
    }

    @Override
    public void listActorPages(ListActorsRequest request, StreamObserver<DescribeActorsResponse> responses) {
        ActorDirectoryGrpc.newStub(channel).listActorPages(request, responses);
    }

    @Override
    public void close() {
        server.shutdownNow();
        channel.shutdownNow();
    }
}
