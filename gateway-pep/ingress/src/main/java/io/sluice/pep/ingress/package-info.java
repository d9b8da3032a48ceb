/** The ingress gateway, which carries callers' requests to the workers that host their Actors. */
@NullMarked
package io.sluice.pep.ingress;

import org.jspecify.annotations.NullMarked;
