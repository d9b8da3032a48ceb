package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.StringValue;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCalls;
import io.sluice.interop.EnvoySite.Actor;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Each protocol passes through Envoy: to a cold Actor, to a warm one, and to one that has just moved. */
@ParameterizedClass
@ValueSource(strings = {"envoy.yaml", "envoy-hit-path.yaml"})
class EnvoyProtocolsTest {
    private static final MethodDescriptor<StringValue, StringValue> ECHO = MethodDescriptor.newBuilder(
                    ProtoUtils.marshaller(StringValue.getDefaultInstance()),
                    ProtoUtils.marshaller(StringValue.getDefaultInstance()))
            .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
            .setFullMethodName("test.Actor/Echo")
            .build();

    @AutoClose
    private final EnvoySite site;

    EnvoyProtocolsTest(String config, @TempDir Path dir) {
        site = new EnvoySite(config, dir, 1);
    }

    @Test
    void http2() throws Throwable {
        Actor actor = site.newActor();
        Http2Peer peer = Http2Peer.client(site.connect(site.envoy.address(), "h2"));

        coldWarmAndMoved(actor, () -> {
            Http2Stream stream = peer.open(
                    List.of(
                            ":method: POST",
                            ":scheme: https",
                            ":authority: shop.test",
                            ":path: /order",
                            "content-length: 8",
                            "ate-target-actor: " + actor.name),
                    false);
            stream.send("an order").end();
            assertThat(stream.readHeaders().status()).isEqualTo(200);
            assertThat(stream.readBody()).isEqualTo("an order");
        });

        assertThat(actor.server.deliveries("/order")).isEqualTo(3);
    }

    @Test
    void grpc() throws Throwable {
        Actor actor = site.newActor();
        Server server = GrpcTransport.insecure()
                .server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(ServerServiceDefinition.builder("test.Actor")
                        .addMethod(ECHO, ServerCalls.asyncBidiStreamingCall(replies -> replies))
                        .build())
                .build()
                .start();
        actor.address = (InetSocketAddress) server.getListenSockets().getFirst();
        Metadata target = new Metadata();
        target.put(Metadata.Key.of("ate-target-actor", Metadata.ASCII_STRING_MARSHALLER), actor.name.toString());
        ManagedChannel channel = GrpcTransport.secure(EnvoySite.CALLER)
                .channel(site.envoy.address())
                .intercept(MetadataUtils.newAttachHeadersInterceptor(target))
                .build();

        try {
            coldWarmAndMoved(actor, () -> {
                var call = ClientCalls.blockingBidiStreamingCall(
                        channel, ECHO, CallOptions.DEFAULT.withDeadlineAfter(15, TimeUnit.SECONDS));
                for (String text : List.of("hello", "x".repeat(1 << 20))) {
                    call.write(StringValue.of(text));
                    assertThat(call.read()).isEqualTo(StringValue.of(text));
                }
                call.halfClose();
                assertThat(call.read()).as("the end, with the status OK").isNull();
            });
        } finally {
            channel.shutdownNow();
            server.shutdownNow();
        }
    }

    @Test
    void webSocket() throws Throwable {
        Actor actor = site.newActor();

        coldWarmAndMoved(actor, () -> {
            Wire wire = site.connect()
                    .send(actor.request(
                            "GET",
                            RecordingActor.WEB_SOCKET,
                            "",
                            "connection: upgrade",
                            "upgrade: websocket",
                            "sec-websocket-version: 13",
                            "sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA=="));
            assertThat(wire.readHead()).startsWith("HTTP/1.1 101");
            // A text frame, whose mask of zeroes leaves it readable.
            assertThat(wire.send("\201\202\0\0\0\0hi").read(4)).isEqualTo("\201\2hi");
        });
    }

    @Test
    void aConnectChoosesTheActorAndPortForEveryRequestInside() throws Throwable {
        Actor actor = site.newActor();
        Actor other = site.warmActor();
        Wire tunnel = site.tunnel("ate-target-actor: " + actor.name + "\r\n");
        String request = other.request("POST", "/order", "an order", "x-ate-target-port: 22", "sluice-cache-hit: 1");

        coldWarmAndMoved(actor, () -> {
            Wire.Message reply = tunnel.send(request).readMessage();
            assertThat(reply.body()).isEqualTo("an order");
        });

        assertThat(actor.ports).containsExactly(8080, 8080, 8080);
        assertThat(other.server.deliveries("/order")).isZero();
    }

    @Test
    void aConnectOverHttp2CarriesRequestsToo() throws Throwable {
        Actor actor = site.newActor();
        Http2Stream stream = Http2Peer.client(site.connect(site.envoy.connectAddress(), "h2"))
                .open(List.of(":method: CONNECT", ":authority: actor:9090", "ate-target-actor: " + actor.name), false);
        assertThat(stream.readHeaders().status()).isEqualTo(200);

        assertThat(stream.wire()
                        .send("GET / HTTP/1.1\r\nhost: shop.test\r\n\r\n")
                        .readMessage()
                        .status())
                .isEqualTo(200);
        assertThat(actor.ports).containsExactly(9090);
    }

    @Test
    void insideAConnectThatNamesNoActorNothingIsRouted() throws IOException {
        Actor actor = site.warmActor();

        assertThat(site.tunnel("")
                        .send(actor.request("GET", "/", ""))
                        .readMessage()
                        .status())
                .isEqualTo(404);
    }

    private static void coldWarmAndMoved(Actor actor, Executable exchange) throws Throwable {
        exchange.execute();
        exchange.execute();
        actor.move();
        exchange.execute();
    }
}
