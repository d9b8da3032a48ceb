/** The sluice command: its entry point, its exit codes and its logs. */
@NullMarked
package io.sluice.cli;

import org.jspecify.annotations.NullMarked;
