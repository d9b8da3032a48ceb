package io.sluice.bench.egress;

import com.google.common.net.HostAndPort;
import com.google.rpc.Code;
import com.google.rpc.Status;
import io.envoyproxy.envoy.service.auth.v3.AttributeContext;
import io.envoyproxy.envoy.service.auth.v3.AuthorizationGrpc;
import io.envoyproxy.envoy.service.auth.v3.CheckRequest;
import io.envoyproxy.envoy.service.auth.v3.CheckResponse;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** The server that Envoy asks about each CONNECT. It answers from memory, in plain text, on the thread that read. */
public final class Authorizer extends AuthorizationGrpc.AuthorizationImplBase {
    private static final CheckResponse ALLOW = answer(Code.OK);
    private static final CheckResponse DENY = answer(Code.PERMISSION_DENIED);

    private final Set<String> actors;
    private final String target;

    private Authorizer(Set<String> actors, String target) {
        this.actors = actors;
        this.target = target;
    }

    /** Takes its address, a file of the SPIFFE IDs that it allows, and the one target that they may reach. */
    public static void main(String[] args) throws IOException, InterruptedException {
        HostAndPort address = HostAndPort.fromString(args[0]);
        NettyServerBuilder.forAddress(new InetSocketAddress(address.getHost(), address.getPort()))
                .directExecutor()
                .addService(new Authorizer(Set.copyOf(Files.readAllLines(Path.of(args[1]))), args[2]))
                .build()
                .start()
                .awaitTermination();
    }

    @Override
    public void check(CheckRequest request, StreamObserver<CheckResponse> response) {
        AttributeContext asked = request.getAttributes();
        boolean allowed = actors.contains(asked.getSource().getPrincipal())
                && target.equals(asked.getRequest().getHttp().getHost());
        response.onNext(allowed ? ALLOW : DENY);
        response.onCompleted();
    }

    private static CheckResponse answer(Code code) {
        return CheckResponse.newBuilder()
                .setStatus(Status.newBuilder().setCode(code.getNumber()))
                .build();
    }
}
