/** Turns rows, and what the resolver holds, into mutations. It does no I/O and reads no clock. */
@NullMarked
package io.sluice.bridge.plan;

import org.jspecify.annotations.NullMarked;
