/** The {@code rebuild} command. */
@NullMarked
package io.sluice.cli.rebuild;

import org.jspecify.annotations.NullMarked;
