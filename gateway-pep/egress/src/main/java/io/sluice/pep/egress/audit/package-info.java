/** The record of the gateway's decisions and cuts, as JSON Lines. */
@NullMarked
package io.sluice.pep.egress.audit;

import org.jspecify.annotations.NullMarked;
