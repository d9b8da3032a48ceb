/** What a policy enforcement point embeds: leases on Actors' policies, fetched on demand and revoked on change. */
@NullMarked
package io.sluice.pep.client;

import org.jspecify.annotations.NullMarked;
