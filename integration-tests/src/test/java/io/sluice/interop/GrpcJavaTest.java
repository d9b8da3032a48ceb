package io.sluice.interop;

import static io.sluice.interop.Stack.DENIED;
import static io.sluice.interop.Stack.INTERCEPTED;
import static io.sluice.interop.Stack.PLAIN;
import static io.sluice.interop.Stack.RELAYED;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.StringValue;
import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.HttpConnectProxiedSocketAddress;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** grpc-java at both ends, through {@code sluice forward}: as h2c, intercepted and relayed. */
@ExtendWith(Stack.Shared.class)
@ParameterizedClass
@ValueSource(strings = {PLAIN, INTERCEPTED, RELAYED})
class GrpcJavaTest {
    private static final MethodDescriptor<StringValue, StringValue> GREET = method("Greet", MethodType.UNARY);
    private static final MethodDescriptor<StringValue, StringValue> FAIL = method("Fail", MethodType.UNARY);
    private static final MethodDescriptor<StringValue, StringValue> CHAT = method("Chat", MethodType.BIDI_STREAMING);
    private static final Metadata.Key<String> DETAIL = Metadata.Key.of("detail", Metadata.ASCII_STRING_MARSHALLER);

    private final String host;
    private final Stack stack;
    private final AtomicInteger greetings = new AtomicInteger();
    private final Server server;
    private ManagedChannel channel;

    GrpcJavaTest(String host, Stack stack) throws IOException {
        this.host = host;
        this.stack = stack;
        File bundle = stack.originCredential().toFile();
        server = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                        host.equals(PLAIN)
                                ? InsecureServerCredentials.create()
                                : TlsServerCredentials.create(bundle, bundle))
                .addService(service())
                .build()
                .start();
        channel = channelTo(host);
    }

    @AfterEach
    void stop() {
        channel.shutdownNow();
        server.shutdownNow();
    }

    @Test
    void aUnaryCallIsAnswered() {
        assertThat(call(GREET, "agent")).isEqualTo("hello, agent");
    }

    @Test
    void anErrorKeepsItsCodeDescriptionAndTrailers() {
        Throwable failure = catchThrowable(() -> call(FAIL, "the widget"));

        assertThat(Status.fromThrowable(failure).getCode()).isEqualTo(Status.Code.NOT_FOUND);
        assertThat(Status.fromThrowable(failure).getDescription()).isEqualTo("no such thing");
        assertThat(Status.trailersFromThrowable(failure).get(DETAIL)).isEqualTo("the widget");
    }

    @Test
    void aStreamCarriesEachMessageBeforeTheNextIsSent() throws Exception {
        BlockingClientCall<StringValue, StringValue> chat = chat();

        for (int size = 1; size <= 1 << 21; size *= 2) {
            StringValue message = StringValue.of("x".repeat(size));
            chat.write(message);
            assertThat(chat.read()).isEqualTo(message);
        }
        chat.halfClose();

        assertThat(chat.read()).as("the end, with the status OK").isNull();
    }

    @Test
    void aRevocationFailsAnOpenStream() throws Exception {
        BlockingClientCall<StringValue, StringValue> chat = chat();
        chat.write(StringValue.of("open"));
        assertThat(chat.read().getValue()).isEqualTo("open");

        stack.whileSuspended(() -> {
            assertThat(codeOf(catchThrowable(chat::read))).isEqualTo(Status.Code.UNAVAILABLE);
        });
    }

    @Test
    void aHostWithNoRuleIsNeverReached() throws IOException {
        channel.shutdownNow();
        channel = channelTo(DENIED);

        assertThat(codeOf(catchThrowable(() -> call(GREET, "agent"))))
                .isEqualTo(host.equals(PLAIN) ? Status.Code.PERMISSION_DENIED : Status.Code.UNAVAILABLE);
        assertThat(greetings).hasValue(0);
    }

    private static Status.Code codeOf(Throwable failure) {
        return Status.fromThrowable(failure).getCode();
    }

    private String call(MethodDescriptor<StringValue, StringValue> method, String text) {
        return ClientCalls.blockingUnaryCall(channel, method, options(), StringValue.of(text))
                .getValue();
    }

    private BlockingClientCall<StringValue, StringValue> chat() {
        return ClientCalls.blockingBidiStreamingCall(channel, CHAT, options());
    }

    private static CallOptions options() {
        return CallOptions.DEFAULT.withDeadlineAfter(20, SECONDS);
    }

    private ManagedChannel channelTo(String name) throws IOException {
        ChannelCredentials credentials = host.equals(PLAIN)
                ? InsecureChannelCredentials.create()
                : TlsChannelCredentials.newBuilder()
                        .trustManager(stack.rootsFor(name).toFile())
                        .build();
        HttpConnectProxiedSocketAddress target = HttpConnectProxiedSocketAddress.newBuilder()
                .setProxyAddress(new InetSocketAddress(
                        stack.forward().getHost(), stack.forward().getPort()))
                .setTargetAddress(InetSocketAddress.createUnresolved(name, server.getPort()))
                .build();
        // With a proxy for it, gRPC does not look the name up.
        return NettyChannelBuilder.forAddress(name, server.getPort(), credentials)
                .proxyDetector(unresolved -> target)
                .build();
    }

    private ServerServiceDefinition service() {
        return ServerServiceDefinition.builder("interop.Sample")
                .addMethod(GREET, ServerCalls.asyncUnaryCall((name, reply) -> {
                    greetings.incrementAndGet();
                    reply.onNext(StringValue.of("hello, " + name.getValue()));
                    reply.onCompleted();
                }))
                .addMethod(FAIL, ServerCalls.asyncUnaryCall((thing, reply) -> {
                    Metadata trailers = new Metadata();
                    trailers.put(DETAIL, thing.getValue());
                    reply.onError(new StatusException(Status.NOT_FOUND.withDescription("no such thing"), trailers));
                }))
                // Handing back the observer of replies as that of requests makes an echo.
                .addMethod(CHAT, ServerCalls.asyncBidiStreamingCall((StreamObserver<StringValue> replies) -> replies))
                .build();
    }

    private static MethodDescriptor<StringValue, StringValue> method(String name, MethodType type) {
        MethodDescriptor.Marshaller<StringValue> text = ProtoUtils.marshaller(StringValue.getDefaultInstance());
        return MethodDescriptor.newBuilder(text, text)
                .setFullMethodName("interop.Sample/" + name)
                .setType(type)
                .build();
    }
}
