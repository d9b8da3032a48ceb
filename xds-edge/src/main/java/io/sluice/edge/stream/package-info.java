/** The Delta xDS state machine. It is given its time, executor, transport and store, and knows neither gRPC nor Kafka. */
@NullMarked
package io.sluice.edge.stream;

import org.jspecify.annotations.NullMarked;
