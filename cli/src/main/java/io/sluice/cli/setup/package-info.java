/** The commands that prepare a deployment: its topics and its Actors' certificates. */
@NullMarked
package io.sluice.cli.setup;

import org.jspecify.annotations.NullMarked;
