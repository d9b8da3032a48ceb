/** The egress gateway: admits an Actor's tunnels, holds their traffic to its policy, and cuts them on revocation. */
@NullMarked
package io.sluice.pep.egress;

import org.jspecify.annotations.NullMarked;
