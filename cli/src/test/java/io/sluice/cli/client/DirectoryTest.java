package io.sluice.cli.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.grpc.Server;
import io.grpc.stub.StreamObserver;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.DescribeActorRequest;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.proto.directory.DescribeActorsRequest;
import io.sluice.proto.directory.DescribeActorsResponse;
import io.sluice.proto.directory.ListActorsRequest;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DirectoryTest {
    private static final int PARTITIONS = 4;

    private final AtomicInteger calls = new AtomicInteger();
    private Server server;

    /** Each partition has a source of its own, and each Actor is at the position that it was asked for at. */
    private final class Resolver extends ActorDirectoryGrpc.ActorDirectoryImplBase {
        @Override
        public void describeActor(DescribeActorRequest request, StreamObserver<DescribeActorResponse> responses) {
            calls.incrementAndGet();
            ActorName name = new ActorName(request.getAtespace(), request.getName());
            responses.onNext(DescribeActorResponse.newBuilder()
                    .setActor(actor(name, request.getMinPosition()))
                    .addDeclaredSources("source-" + name.partition(PARTITIONS))
                    .build());
            responses.onCompleted();
        }

        @Override
        public void describeActors(DescribeActorsRequest request, StreamObserver<DescribeActorsResponse> responses) {
            calls.incrementAndGet();
            for (String text : request.getNamesList()) {
                ActorName name = ActorName.parse(text);
                responses.onNext(page(actor(name, request.getMinPositionsOrThrow(name.partition(PARTITIONS)))));
            }
            responses.onCompleted();
        }

        @Override
        public void listActorPages(ListActorsRequest request, StreamObserver<DescribeActorsResponse> responses) {
            responses.onNext(page(actor(new ActorName("shop", "first-and-only"), 1)));
        }
    }

    @BeforeEach
    void start() throws IOException {
        server = GrpcTransport.insecure()
                .server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(new Resolver())
                .build()
                .start();
    }

    @AfterEach
    void stop() {
        server.shutdownNow();
    }

    @Test
    void manyActorsTakeFewCallsAndEachGetsItsOwnPartitionsSourcesAndPosition() {
        List<ActorName> names = IntStream.range(0, 100)
                .mapToObj(i -> new ActorName("shop", "agent-" + i))
                .toList();
        Map<ActorName, DescribeActorResponse> described;
        try (Directory directory = open(Duration.ofSeconds(30))) {
            described = directory.readAll(
                    names, name -> new LogPosition(name.partition(PARTITIONS), 10 + name.partition(PARTITIONS)));
        }

        assertThat(described).containsOnlyKeys(names).allSatisfy((name, response) -> {
            assertThat(response.getActor()).isEqualTo(actor(name, 10 + name.partition(PARTITIONS)));
            assertThat(response.getDeclaredSourcesList()).containsExactly("source-" + name.partition(PARTITIONS));
        });
        assertThat(calls).hasValue(PARTITIONS + 1);
    }

    @Test
    void aListThatStandsStillFailsRatherThanPassForWhole() {
        try (Directory directory = open(Duration.ofMillis(200))) {
            assertThatThrownBy(() -> directory.list(ListActorsRequest.getDefaultInstance(), ActorText::row))
                    .hasMessageContaining("--timeout");
            assertThatThrownBy(() -> directory.listJson(ListActorsRequest.getDefaultInstance()))
                    .hasMessageContaining("--timeout");
        }
    }

    private Directory open(Duration timeout) {
        HostAndPort address =
                HostAndPort.fromParts(InetAddress.getLoopbackAddress().getHostAddress(), server.getPort());
        return new Directory(address, GrpcTransport.insecure(), timeout);
    }

    private static ActorDescription actor(ActorName name, long position) {
        return ActorDescription.newBuilder()
                .setAtespace(name.atespace())
                .setName(name.name())
                .setPartition(name.partition(PARTITIONS))
                .setPosition(position)
                .build();
    }

    private static DescribeActorsResponse page(ActorDescription actor) {
        return DescribeActorsResponse.newBuilder().addActors(actor).build();
    }
}
