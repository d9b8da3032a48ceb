/** Reads the effective topic into the store, and decides when the store may be served and when it must be rebuilt. */
@NullMarked
package io.sluice.edge.follow;

import org.jspecify.annotations.NullMarked;
