package io.sluice.pep.egress.credential;

import com.google.common.net.HostAndPort;
import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import com.google.protobuf.UnknownFieldSet;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * A credential provider and an ate-api on loopback, over mutual TLS, whose calls a test answers. It knows messages by
 * their field numbers alone, so that a mistake in our .proto files is not repeated here.
 */
public final class SubstrateStub implements AutoCloseable {
    static final String FETCH_SECRET = "substrate.credprovider.v1.CredentialProvider/FetchSecret";
    static final String MINT = "substrate.ateapi.v1.Control/MintActorJwt";
    static final CertificateAuthority CA = CertificateAuthority.create("substrate root");
    static final MutualTls TLS = tls(CA, "localhost", CA);

    // gRPC prints a stack trace when a server stops with calls open. The field keeps the logger's level alive.
    private static final Logger CONNECTIONS = Logger.getLogger("io.grpc.netty.NettyServerTransport.connections");

    static {
        CONNECTIONS.setLevel(Level.WARNING);
    }

    private final BlockingQueue<Call> calls = new LinkedBlockingQueue<>();
    private final Server server;
    private volatile Consumer<Call> handler = calls::add;

    /** One call, which stays open until the test answers it. */
    public record Call(String method, UnknownFieldSet request, StreamObserver<Empty> response) {
        public String text(int field) {
            return texts(request, field).getFirst();
        }

        public void answer(String secret) {
            send(UnknownFieldSet.newBuilder().addField(1, bytes(ByteString.copyFromUtf8(secret))));
        }

        void answer(String jwt, Instant expiry) {
            UnknownFieldSet timestamp = UnknownFieldSet.newBuilder()
                    .mergeVarintField(1, Math.toIntExact(expiry.getEpochSecond()))
                    .build();
            send(UnknownFieldSet.newBuilder()
                    .addField(1, bytes(ByteString.copyFromUtf8(jwt)))
                    .addField(2, bytes(timestamp.toByteString())));
        }

        public void fail(Status status) {
            response.onError(status.asException());
        }

        private void send(UnknownFieldSet.Builder fields) {
            response.onNext(Empty.newBuilder().setUnknownFields(fields.build()).build());
            response.onCompleted();
        }

        private static UnknownFieldSet.Field bytes(ByteString value) {
            return UnknownFieldSet.Field.newBuilder().addLengthDelimited(value).build();
        }
    }

    public SubstrateStub() {
        this(TLS, 0);
    }

    SubstrateStub(MutualTls tls, int port) {
        try {
            server = GrpcTransport.secure(tls)
                    .server(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                    .directExecutor()
                    .addService(serving(FETCH_SECRET))
                    .addService(serving(MINT))
                    .build()
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static MutualTls tls(CertificateAuthority issuer, String host, CertificateAuthority trusted) {
        return MutualTls.of(
                issuer.issueService("spiffe://test/service", List.of(host), Duration.ofHours(1)),
                List.of(trusted.credential().leaf()));
    }

    static List<String> texts(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList().stream()
                .map(ByteString::toStringUtf8)
                .toList();
    }

    /** Credentials that have this server as their ate-api, and as {@code provider}. */
    public Credentials asEverySource(String provider) {
        return Asking.patiently()
                .provider(provider, address(), TLS)
                .ateApi(address(), TLS)
                .build();
    }

    HostAndPort address() {
        return HostAndPort.fromParts("localhost", server.getPort());
    }

    /** Waits for a call. */
    public Call next() throws InterruptedException {
        Call call = calls.poll(15, TimeUnit.SECONDS);
        if (call == null) {
            throw new AssertionError("no call arrived");
        }
        return call;
    }

    /** The calls that {@link #next()} has not returned. */
    public List<Call> untaken() {
        return List.copyOf(calls);
    }

    void answerAll(Consumer<Call> answer) {
        handler = answer;
    }

    public void reset() {
        handler = calls::add;
        calls.clear();
    }

    @Override
    public void close() {
        try {
            server.shutdownNow().awaitTermination();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private ServerServiceDefinition serving(String method) {
        MethodDescriptor.Marshaller<Empty> anyMessage = ProtoUtils.marshaller(Empty.getDefaultInstance());
        return ServerServiceDefinition.builder(MethodDescriptor.extractFullServiceName(method))
                .addMethod(
                        MethodDescriptor.newBuilder(anyMessage, anyMessage)
                                .setType(MethodDescriptor.MethodType.UNARY)
                                .setFullMethodName(method)
                                .build(),
                        ServerCalls.asyncUnaryCall((request, response) ->
                                handler.accept(new Call(method, request.getUnknownFields(), response))))
                .build();
    }
}
