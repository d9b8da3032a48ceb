package io.sluice.pep.proxy.http2;

import io.netty.handler.codec.http2.Http2CodecUtil;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How much a peer may send on one stream before it must wait. Confined to the stream's event loop.
 *
 * <p>A window is memory that a stalled stream can fill, yet a small one is slow over a long path. So each starts at the
 * protocol's 64 KiB and doubles while its reader keeps up, from an allowance that the whole process shares.
 */
final class ReceiveWindow {
    private static final int FIRST_BYTES = Http2CodecUtil.DEFAULT_WINDOW_SIZE;
    private static final int MAX_BYTES = 2 * 1024 * 1024;
    private static final AtomicLong SPARE_BYTES =
            new AtomicLong(Runtime.getRuntime().maxMemory() / 8);

    private int size = FIRST_BYTES;
    private int takenSinceGrowing;

    /** Notes bytes that the reader took at once, and returns by how much the window grows. */
    int onTaken(int bytes) {
        if (size * 2 > MAX_BYTES) {
            return 0;
        }
        takenSinceGrowing += bytes;
        if (takenSinceGrowing < size) {
            return 0;
        }
        takenSinceGrowing = 0;
        int growth = size;
        if (SPARE_BYTES.addAndGet(-growth) < 0) {
            SPARE_BYTES.addAndGet(growth);
            return 0;
        }
        size += growth;
        return growth;
    }

    void onStalled() {
        takenSinceGrowing = 0;
    }

    void release() {
        if (size > FIRST_BYTES) {
            SPARE_BYTES.addAndGet(size - FIRST_BYTES);
            size = FIRST_BYTES;
        }
    }
}
