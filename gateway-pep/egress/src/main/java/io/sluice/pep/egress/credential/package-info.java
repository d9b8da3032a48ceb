/** Obtains the secrets and Actor JWTs that a rule's effects put into a request. */
@NullMarked
package io.sluice.pep.egress.credential;

import org.jspecify.annotations.NullMarked;
