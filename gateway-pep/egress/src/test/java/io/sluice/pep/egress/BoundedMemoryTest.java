package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** P8: a slow reader holds its writer back, in a JVM with too little memory to do anything else. */
@Tag("bounded-memory")
@Timeout(150)
class BoundedMemoryTest extends GatewayFixture {
    private static final long MIB = 1 << 20;
    private static final long RELAYED = 1024 * MIB;
    private static final long FORWARDED = 128 * MIB;

    /** Well above what four kernel socket buffers hold. */
    private static final long MAX_IN_FLIGHT = 96 * MIB;

    @BeforeAll
    static void requireTheCap() {
        assertThat(ManagementFactory.getRuntimeMXBean().getInputArguments()).contains("-XX:MaxDirectMemorySize=64m");
    }

    @Test
    void aGibibyteIsRelayedToASlowReaderInEachDirection() throws Exception {
        Ends ends = openRelay();

        assertHeldBack(ends.origin(), ends.actor(), RELAYED);
        assertHeldBack(ends.actor(), ends.origin(), RELAYED);
    }

    @Test
    void httpBodiesWaitForASlowReaderInEachDirection() throws Exception {
        String length = "Content-Length: " + FORWARDED + "\r\n\r\n";
        Ends ends = openExchange("PUT / HTTP/1.1\r\nHost: shop.test\r\n" + length);
        assertHeldBack(ends.actor(), ends.origin(), FORWARDED);

        ends.origin().send("HTTP/1.1 200 OK\r\n" + length);
        ends.actor().readHead();
        assertHeldBack(ends.origin(), ends.actor(), FORWARDED);
    }

    /** The reader stops twice, each time until the writer has been stopped too. */
    private void assertHeldBack(Wire from, Wire to, long total) throws Exception {
        Flood flood = new Flood(from, total);
        Future<?> writer = inBackground(flood);

        assertThat(flood.awaitStall()).isLessThan(MAX_IN_FLIGHT);
        skip(to, total / 8);
        assertThat(flood.awaitStall()).isLessThan(total / 8 + MAX_IN_FLIGHT);
        skip(to, total - total / 8);
        writer.get();
    }

    private static void skip(Wire wire, long count) throws IOException {
        byte[] block = new byte[64 * 1024];
        for (long left = count; left > 0; left -= block.length) {
            assertThat(wire.in().readNBytes(block, 0, block.length)).isEqualTo(block.length);
        }
    }
}
