/** Remakes the resolver's state and the effective topic from the log, as a new epoch. */
@NullMarked
package io.sluice.resolver.rebuild;

import org.jspecify.annotations.NullMarked;
