/** Both TLS sessions of an intercepted tunnel: the one with the Actor, and the one with its origin. */
@NullMarked
package io.sluice.pep.egress.intercept;

import org.jspecify.annotations.NullMarked;
