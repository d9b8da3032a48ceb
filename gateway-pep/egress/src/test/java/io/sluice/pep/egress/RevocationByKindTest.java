package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.pep.client.Revocation;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A revocation resets both sides of every kind of tunnel, whatever it is doing. */
class RevocationByKindTest extends ProtocolFixture {
    private static final long MAX_IN_FLIGHT = 96 << 20;

    @ParameterizedTest
    @MethodSource("everyKind")
    void midStream(Outer outer, Kind kind) throws IOException {
        Call call = download(outer, kind, ENDLESS);
        call.origin().send("part");
        assertThat(call.actor().read(4)).isEqualTo("part");

        policies.revoke(Revocation.REPLACED);

        call.actor().assertIsResetWithNothingSent();
        assertOriginIsReset(call);
        awaitAllReleased();
        assertThat(cuts("replaced")).isEqualTo(1);
    }

    // P8. The kinds stall side by side, because each takes a while to fill its buffers.
    @ParameterizedTest
    @EnumSource(Outer.class)
    void whileStalledInEitherDirection(Outer outer) throws IOException {
        List<Flood> floods = new ArrayList<>();
        List<Wire> unread = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            // A generation each, so that none is given another's HTTP/2 connection to the origin.
            policies.nextGeneration();
            Call download = download(outer, kind, ENDLESS);
            policies.nextGeneration();
            Call upload = post(outer, kind, ENDLESS);
            floods.addAll(List.of(new Flood(download.origin(), ENDLESS), new Flood(upload.actor(), ENDLESS)));
            unread.addAll(List.of(download.actor(), upload.origin()));
        }
        List<Future<Void>> writers = floods.stream().map(this::inBackground).toList();
        List<Future<Long>> stalls =
                floods.stream().map(flood -> inBackground(flood::awaitStall)).toList();
        assertThat(stalls).allSatisfy(stall -> assertThat(stall.get()).isLessThan(MAX_IN_FLIGHT));
        assertThat(writers).noneMatch(Future::isDone);

        policies.revoke(Revocation.REMOVED);

        awaitAllReleased();
        assertThat(writers)
                .allSatisfy(writer -> assertThat(writer)
                        .failsWithin(HOUR)
                        .withThrowableThat()
                        .havingCause()
                        .isInstanceOf(IOException.class)
                        .isNotInstanceOf(SocketTimeoutException.class));
        assertThat(unread).allSatisfy(Wire::assertIsReset);
        assertThat(cuts("removed")).isEqualTo(unread.size());
    }

    @ParameterizedTest
    @EnumSource(Outer.class)
    void duringTheHandshakeWithTheOrigin(Outer outer) throws IOException {
        Wire actor = intercepted(openTunnel(outer, 443), "shop.test", HTTP_1_1).send(GET);
        Wire origin = acceptOrigin();
        assertThat(origin.in().read()).as("the type of a handshake record").isEqualTo(22);

        policies.revoke(Revocation.REPLACED);

        actor.assertIsResetWithNothingSent();
        origin.assertIsReset();
        awaitAllReleased();
    }

    @Test
    void anInvalidLeaseForwardsNoStreamEvenBeforeItsCutArrives() throws IOException {
        Http2Peer actor = Http2Peer.client(openTunnel(Outer.HTTP2, 80));
        Http2Stream first = actor.open(GET_ROOT, true);
        Http2Peer origin = Http2Peer.server(acceptOrigin());
        serve(origin.accept(), first);

        policies.invalidate();

        Http2Stream late = actor.open(request("GET", "http", "shop.test", "/late"), true);
        assertThatThrownBy(late::readHeaders).hasMessageContaining("reset");
        policies.revoke(Revocation.REPLACED);
        assertThatThrownBy(origin::accept).hasMessageContaining("reset");
    }

    private static void assertOriginIsReset(Call call) throws IOException {
        if (call.received() == null) {
            call.origin().assertIsResetWithNothingSent();
        } else {
            // The request has ended, so reading it would show nothing.
            assertThat(call.received().peer().awaitEnd()).hasMessageContaining("reset");
        }
    }
}
