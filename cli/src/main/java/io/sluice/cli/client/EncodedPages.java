package io.sluice.cli.client;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.ByteStreams;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.ListActorsRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Takes the pages of a list as they came, without parsing them. */
final class EncodedPages implements MethodDescriptor.Marshaller<byte[]> {
    private EncodedPages() {}

    static BlockingClientCall<ListActorsRequest, byte[]> list(Channel channel, ListActorsRequest request) {
        var parsing = ActorDirectoryGrpc.getListActorPagesMethod();
        MethodDescriptor<ListActorsRequest, byte[]> method = parsing.toBuilder(
                        parsing.getRequestMarshaller(), new EncodedPages())
                .build();
        return ClientCalls.blockingV2ServerStreamingCall(channel, method, CallOptions.DEFAULT, request);
    }

    @Override
    public InputStream stream(byte[] page) {
        return new ByteArrayInputStream(page);
    }

    @Override
    public byte[] parse(InputStream page) {
        try {
            // gRPC's streams know their length, and readAllBytes would copy twice.
            byte[] bytes = new byte[page.available()];
            ByteStreams.readFully(page, bytes);
            checkState(page.read() == -1, "a page is longer than it said");
            return bytes;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
