/** Peers that a test drives step by step, on either side of a gateway. They nest, as the protocols do. */
@NullMarked
package io.sluice.pep.testing;

import org.jspecify.annotations.NullMarked;
