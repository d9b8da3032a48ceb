/** The Kafka and schema registry that tests run on. */
@NullMarked
package io.sluice.testing;

import org.jspecify.annotations.NullMarked;
