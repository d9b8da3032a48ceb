package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import io.sluice.pep.ingress.ScriptedWorker.GrpcDelivery;
import io.sluice.pep.testing.HeaderBlock;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class StreamingTest extends IngressFixture {
    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void bothBodiesFlowPieceByPieceAtOnce(WorkerPort port, Version version) throws Exception {
        use(port);
        Call call = caller(version).begin("POST", Caller.UNBOUNDED).send("question 1");
        Wire actor = first.receive(ACTOR).wire();
        actor.readThrough("question 1");

        actor.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n8\r\nanswer 1\r\n");
        assertThat(call.readHead().status()).isEqualTo(200);
        call.wire().readThrough("answer 1");
        call.send("question 2").end();

        assertThat(actor.readThrough("0\r\n\r\n")).contains("question 2");
        actor.send("8\r\nanswer 2\r\n0\r\n\r\n");
        assertThat(
                        version == Version.HTTP1
                                ? call.wire().readThrough("0\r\n\r\n")
                                : call.stream().readBody())
                .contains("answer 2");
    }

    @ParameterizedTest
    @MethodSource("portsAndVersions")
    void serverSentEventsArriveAsTheyAreSentAndEndWhenTheCallerLeaves(WorkerPort port, Version version)
            throws Exception {
        use(port);
        Call call = caller(version).get("accept: text/event-stream");
        Wire actor = first.receive(ACTOR).wire();

        actor.send("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
        assertThat(call.readHead().fields()).contains("content-type: text/event-stream");
        for (int event = 0; event < 3; event++) {
            actor.send("9\r\ndata: " + event + "\n\n\r\n");
            call.wire().readThrough("data: " + event + "\n\n");
        }
        call.wire().reset();

        assertThat(rest(actor)).isEmpty();
        assertCacheUndisturbed();
    }

    @ParameterizedTest
    @EnumSource
    void bodiesLargerThanAnyWindowArriveIntact(Version version) throws Exception {
        String body = text(1 << 20);
        Call call = caller(version).begin("PUT", body.length());
        var _ = inBackground(() -> call.send(body).end());

        Delivery delivery = first.receive(ACTOR);
        var _ = inBackground(() -> delivery.answer(delivery.body()));

        assertThat(Arrays.mismatch(call.read().body().toCharArray(), body.toCharArray()))
                .as("the first byte that differs")
                .isEqualTo(-1);
    }

    @ParameterizedTest
    @MethodSource("ports")
    void grpcStreamsBothWaysAndKeepsItsTrailers(WorkerPort port) throws Exception {
        use(port);
        Call call = caller(Version.HTTP2).beginGrpc().send("ping");

        GrpcDelivery delivery = first.receiveGrpc(ACTOR, 80);
        assertThat(delivery.head().fields())
                .contains(
                        ":authority: shop.test",
                        ":path: /cart?item=1",
                        "content-type: application/grpc",
                        "te: trailers")
                .contains(first.tunnels() ? ":scheme: http" : ":scheme: https");
        Http2Stream actor = delivery.stream();
        assertThat(actor.wire().read(4)).isEqualTo("ping");
        actor.sendHeaders(List.of(":status: 200", "content-type: application/grpc"), false)
                .send("pong");
        assertThat(call.readHead().status()).isEqualTo(200);
        assertThat(call.wire().read(4)).isEqualTo("pong");
        call.send("last").end();
        assertThat(actor.readBody()).isEqualTo("last");
        actor.sendHeaders(List.of("grpc-status: 5", "grpc-message: no cart"), true);

        assertThat(call.stream().readHeaders())
                .isEqualTo(new HeaderBlock(List.of("grpc-status: 5", "grpc-message: no cart"), true));
    }

    @ParameterizedTest
    @MethodSource("ports")
    void grpcCallsShareAConnectionThatOtherRequestsDoNotUse(WorkerPort port) throws Exception {
        use(port);
        Caller caller = caller(Version.HTTP2);
        Call cancelled = caller.beginGrpc();
        Http2Stream one = first.receiveGrpc(ACTOR, 80).stream();
        Call refused = caller.beginGrpc().end();
        Http2Stream other = first.receiveGrpcOn(one.peer(), ACTOR, 80).stream();

        cancelled.stream().reset(Http2Error.CANCEL);
        other.sendHeaders(List.of(":status: 200", "grpc-status: 12"), true);

        assertThat(one.awaitReset()).isEqualTo(Http2Error.CANCEL);
        HeaderBlock trailersOnly = refused.stream().readHeaders();
        assertThat(trailersOnly.fields()).contains("grpc-status: 12");
        assertThat(trailersOnly.endsStream()).isTrue();
        serveOne(caller, first, ACTOR, 80);
        assertThat(dialled).hasSize(2);
        assertThat(bindings.evictions).isEmpty();
    }
}
