/** A local proxy that holds one Actor's certificate, and carries its clients' traffic to the egress gateway. */
@NullMarked
package io.sluice.pep.forward;

import org.jspecify.annotations.NullMarked;
