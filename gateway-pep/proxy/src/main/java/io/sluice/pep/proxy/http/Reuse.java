package io.sluice.pep.proxy.http;

import java.time.Duration;

/** Which idle HTTP/1.1 connections a request may take. The origin may be closing any of them at that very moment. */
public enum Reuse {
    /** For a request that can be sent again. */
    ANY,
    /** For one that cannot: only a connection used so recently that no origin would have timed it out. */
    RECENT,
    /** For a second attempt, since what closed one connection has probably closed the others. */
    NONE;

    /** What counts as recent: under the shortest keep-alive in common use, Gunicorn's 2 s. */
    public static final Duration USUAL_RECENCY = Duration.ofMillis(1500);
}
