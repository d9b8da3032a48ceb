/**
 * Stand-ins for the parts of Substrate that the ingress gateway talks to. They share no code with the gateways, so that
 * a mistake in one side's HTTP is not cancelled by the same mistake in the other's.
 */
@NullMarked
package io.sluice.standin;

import org.jspecify.annotations.NullMarked;
