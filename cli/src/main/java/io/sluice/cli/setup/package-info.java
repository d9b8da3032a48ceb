/** The command that prepares a deployment's topics and schemas. */
@NullMarked
package io.sluice.cli.setup;

import org.jspecify.annotations.NullMarked;
