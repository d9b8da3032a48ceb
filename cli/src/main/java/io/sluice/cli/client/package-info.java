/** The commands that read and change Actors and their policies. */
@NullMarked
package io.sluice.cli.client;

import org.jspecify.annotations.NullMarked;
