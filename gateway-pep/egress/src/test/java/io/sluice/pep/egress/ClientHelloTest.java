package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.sluice.pep.client.Lease;
import io.sluice.pep.proxy.tunnel.Tunnel;
import io.sluice.pep.testing.MemoryTunnel;
import io.sluice.pep.testing.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** P6. */
class ClientHelloTest extends GatewayFixture {
    private static final byte[] ALLOWED = Hellos.message("shop.test", 2000);
    private static final byte[] DENIED = Hellos.message("shoe.test", 2000);

    // In memory, because a socket would be free to join the pieces again.
    @Test
    void aHelloSplitAtAnyByteGetsTheSameVerdictAndArrivesUnchanged() {
        for (byte[] message : List.of(ALLOWED, DENIED)) {
            boolean allowed = Arrays.equals(message, ALLOWED);
            byte[] oneRecord = Hellos.record(message);
            for (int split = 1; split < oneRecord.length; split++) {
                assertPassage(oneRecord, split, allowed, "two reads");
                if (split < message.length) {
                    assertPassage(Hellos.inTwoRecords(message, split), split + 5, allowed, "two records");
                }
            }
        }
    }

    @Test
    void aHelloInManyRecordsAndWritesPassesThroughSockets() throws IOException {
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        for (int start = 0; start < ALLOWED.length; start += 100) {
            records.write(Hellos.record(Arrays.copyOfRange(ALLOWED, start, Math.min(start + 100, ALLOWED.length))));
        }
        Wire actor = openTunnel(443);
        for (byte next : records.toByteArray()) {
            actor.out().write(next);
        }
        actor.send("and more");

        Wire origin = acceptOrigin();
        assertThat(origin.in().readNBytes(records.size())).isEqualTo(records.toByteArray());
        assertThat(origin.read(8)).isEqualTo("and more");
        assertThat(decisions("tls", "allowed")).isEqualTo(1);
    }

    @Test
    void aHelloWithoutAServerNameIsClosedEvenUnderAWildcard() throws IOException {
        policies.grant("pass(*; all)");

        openTunnel(443).send(Hellos.withoutServerName()).assertEnds();
        openTunnel(443).send(Hellos.withoutExtensions()).assertEnds();

        assertThat(decisions("tls", "bad_host")).isEqualTo(2);
        assertThat(dialled).isEmpty();
    }

    @Test
    void anOversizedHelloIsRefusedFromItsHeader() throws IOException {
        openTunnel(443).send(Hellos.record(Arrays.copyOf(Hellos.message("shop.test", 40_000), 1000)));

        await().until(() -> decisions("tls", "malformed") == 1);
        awaitAllReleased();
        assertThat(dialled).isEmpty();
    }

    private void assertPassage(byte[] bytes, int split, boolean allowed, String how) {
        EmbeddedChannel actor = new EmbeddedChannel();
        List<EmbeddedChannel> origins = new ArrayList<>();
        Facilities dialling = config.withDialer((loop, address) -> {
                    origins.add(new EmbeddedChannel());
                    return loop.newSucceededFuture(new MemoryTunnel(origins.getFirst(), HOUR));
                })
                .newFacilities(Set::of, meters);
        Lease lease = (Lease) policies.acquire(ACTOR, cause -> {}).join();
        Tunnel tunnel = new MemoryTunnel(actor, HOUR);
        FirstBytes.await(new ActorTunnel(tunnel, Subject.of(ACTOR, 443), lease, dialling, () -> {}));

        actor.writeInbound(Unpooled.wrappedBuffer(bytes, 0, split));
        actor.writeInbound(Unpooled.wrappedBuffer(bytes, split, bytes.length - split));
        actor.runPendingTasks();

        assertThat(origins).as("%s at %d", how, split).hasSize(allowed ? 1 : 0);
        for (EmbeddedChannel origin : origins) {
            ByteBuf received = Unpooled.wrappedBuffer(origin.outboundMessages().toArray(ByteBuf[]::new));
            assertThat(ByteBufUtil.getBytes(received))
                    .as("%s at %d", how, split)
                    .isEqualTo(bytes);
            received.release();
        }
        actor.close().syncUninterruptibly();
    }
}
