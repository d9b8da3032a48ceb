/** The Kafka, schema registry and PostgreSQL that tests run on. */
@NullMarked
package io.sluice.testing;

import org.jspecify.annotations.NullMarked;
