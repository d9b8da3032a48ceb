/** Accepts TLS connections and the CONNECT requests that open tunnels on them. */
@NullMarked
package io.sluice.pep.proxy.listener;

import org.jspecify.annotations.NullMarked;
