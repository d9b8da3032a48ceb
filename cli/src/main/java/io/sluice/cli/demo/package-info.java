/** The narrated, self-checking tour. */
@NullMarked
package io.sluice.cli.demo;

import org.jspecify.annotations.NullMarked;
