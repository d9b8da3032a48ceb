/** Resolves names and opens connections without blocking. */
@NullMarked
package io.sluice.pep.proxy.dial;

import org.jspecify.annotations.NullMarked;
