package io.sluice.pep.proxy.http;

/** One connection's claim on room for sending that it shares with others. Confined to its event loop. */
public interface Allowance {
    /** For a connection that shares nothing. */
    Allowance UNLIMITED = bytes -> true;

    /** Replaces the claim with one for {@code bytes}, unless that many cannot be spared. A claim of 0 always holds. */
    boolean claim(int bytes);
}
