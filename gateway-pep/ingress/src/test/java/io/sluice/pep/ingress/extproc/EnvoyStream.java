package io.sluice.pep.ingress.extproc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Queues;
import io.envoyproxy.envoy.service.ext_proc.v3.ExternalProcessorGrpc;
import io.envoyproxy.envoy.service.ext_proc.v3.ProcessingRequest;
import io.envoyproxy.envoy.service.ext_proc.v3.ProcessingResponse;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Envoy's end of one ext_proc stream. Closing it cancels it. */
final class EnvoyStream implements AutoCloseable {
    private final ClientCall<ProcessingRequest, ProcessingResponse> call;
    private final BlockingQueue<ProcessingResponse> replies = new LinkedBlockingQueue<>();
    private final CompletableFuture<Status> end = new CompletableFuture<>();

    EnvoyStream(Channel channel, boolean retry) {
        Metadata headers = new Metadata();
        if (retry) {
            headers.put(Metadata.Key.of("sluice-attempt", Metadata.ASCII_STRING_MARSHALLER), "retry");
        }
        call = channel.newCall(ExternalProcessorGrpc.getProcessMethod(), CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(ProcessingResponse reply) {
                        replies.add(reply);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        end.complete(status);
                    }
                },
                headers);
        call.request(Integer.MAX_VALUE);
    }

    EnvoyStream send(ProcessingRequest.Builder message) {
        call.sendMessage(message.build());
        return this;
    }

    ProcessingResponse reply() {
        var reply = new ArrayList<ProcessingResponse>();
        Queues.drainUninterruptibly(replies, reply, 1, 10, TimeUnit.SECONDS);
        assertThat(reply).as("a reply on a stream whose end is %s", end).hasSize(1);
        return reply.getFirst();
    }

    ProcessingResponse ask(ProcessingRequest.Builder message) {
        return send(message).reply();
    }

    EnvoyStream halfClose() {
        call.halfClose();
        return this;
    }

    Status.Code end() {
        return end.orTimeout(10, TimeUnit.SECONDS).join().getCode();
    }

    @Override
    public void close() {
        call.cancel("the caller has gone", null);
    }
}
