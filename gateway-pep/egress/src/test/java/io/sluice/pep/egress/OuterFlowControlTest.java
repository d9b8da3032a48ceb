package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** P7 and P8 on the streams of one HTTP/2 connection. */
class OuterFlowControlTest extends ProtocolFixture {
    private static final int SEVERAL_WINDOWS = 3 << 20;

    /** Well above what the kernel's buffers for one loopback connection hold. */
    private static final long MAX_IN_FLIGHT = 48 << 20;

    @Test
    @Tag("portable")
    void anActorThatHasEndedItsStreamGetsTheWholeReply() throws Exception {
        Ends ends = openRelay(connectHttp2());

        assertOutlivesHalfClose(ends.actor(), ends.origin());
    }

    @Test
    void anOriginThatHasFinishedSendingGetsTheWholeUpload() throws Exception {
        Ends ends = openRelay(connectHttp2());

        assertOutlivesHalfClose(ends.origin(), ends.actor());
    }

    @Test
    void theEndOfAReplyWaitsBehindAClosedWindow() throws Exception {
        Http2Peer connection = connectHttp2();
        Ends ends = openRelay(connection);
        ends.actor().endOutput();
        ends.origin().assertEnds();
        byte[] justOverTheWindow = new byte[270_000];

        ends.origin().send(justOverTheWindow).close();
        assertFlows(openRelay(connection));

        assertThat(ends.actor().in().readAllBytes()).hasSameSizeAs(justOverTheWindow);
    }

    @Test
    void stalledStreamsHoldBackTheirWritersAndNobodyElse() throws Exception {
        Http2Peer connection = connectHttp2();
        Ends unreadByActor = openRelay(connection);
        Ends unreadByOrigin = openRelay(connection);
        Flood download = new Flood(unreadByActor.origin(), ENDLESS);
        Flood upload = new Flood(unreadByOrigin.actor(), ENDLESS);
        List<Future<?>> writers = List.of(inBackground(download), inBackground(upload));

        assertThat(upload.awaitStall()).isLessThan(MAX_IN_FLIGHT);
        assertThat(download.awaitStall()).isLessThan(MAX_IN_FLIGHT);

        Ends neighbour = openRelay(connection);
        assertCarries(neighbour.actor(), neighbour.origin(), 1 << 20);
        assertCarries(neighbour.origin(), neighbour.actor(), 1 << 20);
        assertThat(unreadByActor.actor().in().readNBytes(1 << 20)).hasSize(1 << 20);
        assertThat(writers).noneMatch(Future::isDone);
    }

    @Test
    void streamsThatFillTheirWindowsWhileTheyWaitLeaveRoomForOthers() throws Exception {
        Http2Peer connection = connectHttp2();
        Ends neighbour = openRelay(connection);
        CompletableFuture<Void> answers = policies.delayAnswers();

        for (int i = 0; i < 12; i++) {
            Http2Stream waiting = sendConnect(connection, 80);
            waiting.wire().send(new byte[waiting.sendWindow()]);
        }

        assertCarries(neighbour.actor(), neighbour.origin(), 1 << 20);
        answers.complete(null);
    }

    private void assertOutlivesHalfClose(Wire first, Wire second) throws Exception {
        first.send("last words").endOutput();
        assertThat(second.read(100)).isEqualTo("last words");

        assertCarries(second, first, SEVERAL_WINDOWS);
        second.endOutput();
        first.assertEnds();
        awaitAllReleased();
    }
}
