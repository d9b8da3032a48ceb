/** {@code sluice forward}. */
@NullMarked
package io.sluice.cli.forward;

import org.jspecify.annotations.NullMarked;
