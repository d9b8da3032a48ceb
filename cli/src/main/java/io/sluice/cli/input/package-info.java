/** Reads the files that people write: policies, and entries for {@code apply}. */
@NullMarked
package io.sluice.cli.input;

import org.jspecify.annotations.NullMarked;
