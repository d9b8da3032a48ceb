package io.sluice.pep.proxy.listener;

import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.tunnel.Tunnel;
import io.sluice.tls.Validity;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** When a peer's certificate stops being valid. The handshake checks that too, but a connection can outlive it. */
public record Expiry(long atMillis, Clock clock) {
    private static final long NOTICE_MILLIS = 30_000;

    /** The first of the chain's certificates to expire decides. */
    public static Expiry of(List<X509Certificate> chain, Clock clock) {
        return new Expiry(Validity.of(chain).untilMillis(), clock);
    }

    public boolean hasPassed() {
        return clock.millis() > atMillis;
    }

    /** Runs {@code notice} shortly before. A client goes on using a connection after it renews, unless told to go. */
    public void giveNotice(Tunnel connection, Runnable notice) {
        long left = atMillis - clock.millis();
        Future<?> timer = connection
                .eventLoop()
                .schedule(notice, left - Math.min(NOTICE_MILLIS, left / 2), TimeUnit.MILLISECONDS);
        connection.onClosed(ending -> timer.cancel(false));
    }
}
