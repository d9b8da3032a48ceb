/** Flags that mean the same on every command. */
@NullMarked
package io.sluice.cli.flags;

import org.jspecify.annotations.NullMarked;
