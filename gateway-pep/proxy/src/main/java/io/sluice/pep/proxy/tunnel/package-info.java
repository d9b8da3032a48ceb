/** Two-way byte streams with back-pressure, half-close and reset, and the relay between two of them. */
@NullMarked
package io.sluice.pep.proxy.tunnel;

import org.jspecify.annotations.NullMarked;
