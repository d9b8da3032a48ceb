package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds for bodies, whichever protocols carry them. */
class TransferByKindTest extends ProtocolFixture {
    private static final int OVER_A_WINDOW = 1_100_000;

    @ParameterizedTest
    @MethodSource("everyKind")
    void largeBodiesArriveWholeAndEventsArriveOneByOne(Outer outer, Kind kind) throws Exception {
        String event = "data: tick\n\n";
        Call call = post(outer, kind, OVER_A_WINDOW);
        assertCarries(call.actor(), call.origin(), OVER_A_WINDOW);
        call.endRequest();
        call.respond(3L * event.length() + OVER_A_WINDOW);

        for (int i = 0; i < 3; i++) {
            call.origin().send(event);
            assertThat(call.actor().read(event.length())).isEqualTo(event);
        }
        assertCarries(call.origin(), call.actor(), OVER_A_WINDOW);
        call.endResponse();

        if (call.sent() != null) {
            call.actor().assertEnds();
        }
    }

    @ParameterizedTest
    @MethodSource("everyKind")
    void aDownloadThatTheOriginResetsCannotPassForComplete(Outer outer, Kind kind) throws IOException {
        Call call = download(outer, kind, ENDLESS);
        call.origin().send("part");
        assertThat(call.actor().read(4)).isEqualTo("part");

        call.origin().reset();

        call.actor().assertIsReset();
    }

    @ParameterizedTest
    @MethodSource("everyKind")
    void anUploadThatTheActorResetsCannotPassForComplete(Outer outer, Kind kind) throws IOException {
        Call call = post(outer, kind, ENDLESS);
        call.actor().send("part");
        assertThat(call.origin().read(4)).isEqualTo("part");

        call.actor().reset();

        call.origin().assertIsReset();
    }
}
