package io.sluice.pep.egress;

import io.netty.handler.codec.http.HttpScheme;
import io.sluice.api.rule.Host;

/**
 * Where an allowed HTTP request goes, and how.
 *
 * @param http2 whether the caller speaks it. A cleartext origin then gets h2c, and one behind TLS the choice.
 */
record Destination(Host host, int port, HttpScheme scheme, boolean http2) {}
