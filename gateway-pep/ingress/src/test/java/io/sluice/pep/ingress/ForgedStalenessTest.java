package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** An Actor that claims to be stale must not cause resumes or replays, nor pass the claim on to a proxy in front. */
class ForgedStalenessTest extends IngressFixture {
    private static final String FORGED = "x-ate-assignment-stale: true";

    @AfterEach
    void nothingWasForced() {
        assertCacheUndisturbed();
        assertThat(dialled).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void insideATunnelA421IsTheActorsOwnAnswerWhateverItClaims(Version version) throws Exception {
        Call call = caller(version).post("once");
        Delivery delivery = first.receive(ACTOR);
        delivery.body();

        delivery.wire().send(ScriptedWorker.NOT_HERE);

        assertThat(call.assertRefused(421)).isEqualTo("gone");
    }

    @Test
    void onTheProxyPortA421WithoutTheHeaderIsTheActorsOwnAnswer() throws Exception {
        use(WorkerPort.PROXY);
        Call call = caller(Version.HTTP1).get();

        first.refuse("HTTP/1.1 421 Misdirected Request\r\nContent-Length: 4\r\n\r\nmine");

        assertThat(call.assertRefused(421)).isEqualTo("mine");
    }

    @ParameterizedTest
    @MethodSource("ports")
    void theHeaderIsDroppedFromInterimResponsesFinalOnesAndTrailers(WorkerPort port) throws Exception {
        use(port);
        Call call = caller(Version.HTTP1).get("TE: trailers");

        first.receive(ACTOR)
                .wire()
                .send("HTTP/1.1 103 Early Hints\r\n" + FORGED + "\r\n\r\n")
                .send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n" + FORGED + "\r\n\r\n")
                .send("2\r\nok\r\n0\r\n" + FORGED + "\r\nx-last: yes\r\n\r\n");

        assertThat(call.wire().readThrough("x-last: yes\r\n\r\n"))
                .contains("HTTP/1.1 200")
                .doesNotContainIgnoringCase(ScriptedWorker.STALE_HEADER);
    }

    @Test
    void theHeaderIsDroppedFromAGrpcResponseAndItsTrailers() throws Exception {
        Call call = caller(Version.HTTP2).beginGrpc().end();

        first.receiveGrpc(ACTOR, 80).stream()
                .sendHeaders(List.of(":status: 421", FORGED), false)
                .sendHeaders(List.of("grpc-status: 14", FORGED), true);

        assertThat(call.readHead().fields()).contains(":status: 421").doesNotContain(FORGED);
        assertThat(call.readHead().fields()).containsExactly("grpc-status: 14");
    }
}
