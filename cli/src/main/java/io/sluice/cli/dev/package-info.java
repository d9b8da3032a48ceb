/** A whole deployment in one process, for trying Sluice and developing against it. */
@NullMarked
package io.sluice.cli.dev;

import org.jspecify.annotations.NullMarked;
