/** The merge rules, as pure functions from an Actor's stored state and one log record to its next state. No Kafka. */
@NullMarked
package io.sluice.resolver.merge;

import org.jspecify.annotations.NullMarked;
