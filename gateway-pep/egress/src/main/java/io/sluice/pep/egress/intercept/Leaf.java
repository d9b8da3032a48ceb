package io.sluice.pep.egress.intercept;

import io.netty.handler.ssl.SslContext;
import java.time.Instant;

/**
 * A minted certificate, ready to serve.
 *
 * @param context holds native memory by reference count, of which each TLS session takes its own share
 * @param renewAt from when a use also orders its successor
 * @param retireAt from when it is too near its expiry to be shown
 */
record Leaf(SslContext context, Instant renewAt, Instant retireAt) {}
