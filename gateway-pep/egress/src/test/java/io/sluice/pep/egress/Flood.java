package io.sluice.pep.egress;

import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** Writes a set number of bytes as fast as they are taken. */
final class Flood implements Callable<Void> {
    private static final int BLOCK_BYTES = 64 * 1024;

    private final Wire wire;
    private final long total;
    private final AtomicLong sent = new AtomicLong();

    Flood(Wire wire, long total) {
        this.wire = wire;
        this.total = total;
    }

    @Override
    public Void call() throws IOException {
        byte[] block = new byte[BLOCK_BYTES];
        while (sent.get() < total) {
            wire.send(block);
            sent.addAndGet(block.length);
        }
        return null;
    }

    /** Waits until the writer has stopped making progress, and returns how much it has written. */
    long awaitStall() {
        AtomicLong seen = new AtomicLong();
        GatewayFixture.await().during(Duration.ofMillis(250)).until(() -> {
            long now = sent.get();
            return seen.getAndSet(now) == now && now > 0;
        });
        return seen.get();
    }
}
