/** The command that has gateways ride out a long outage. */
@NullMarked
package io.sluice.cli.hold;

import org.jspecify.annotations.NullMarked;
