/** The commands that run one production role each, and what they share. */
@NullMarked
package io.sluice.cli.role;

import org.jspecify.annotations.NullMarked;
