package io.sluice.pep.egress;

import io.sluice.pep.egress.credential.Credentials;
import org.jspecify.annotations.Nullable;

/**
 * What all of a gateway's tunnels share. Each part is safe for any event loop.
 *
 * @param interception null if the gateway has no CA to intercept with
 * @param streams counts the HTTP/2 requests under way inside tunnels
 */
record Facilities(
        EgressTimeouts timeouts,
        Origins origins,
        OriginPools pools,
        @Nullable Interception interception,
        Credentials credentials,
        Quota streams,
        Ledger ledger) {}
