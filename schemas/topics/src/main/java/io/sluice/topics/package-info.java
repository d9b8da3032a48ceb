/** The Kafka topics: their names, their settings and the records that carry no Avro. */
@NullMarked
package io.sluice.topics;

import org.jspecify.annotations.NullMarked;
