/** The layout of the resolver's store, and how far each partition of it is committed. */
@NullMarked
package io.sluice.resolver.store;

import org.jspecify.annotations.NullMarked;
