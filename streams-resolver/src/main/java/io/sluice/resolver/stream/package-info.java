/** Runs the merge inside Kafka Streams: mutations and heartbeats in, effective records and marks out. */
@NullMarked
package io.sluice.resolver.stream;

import org.jspecify.annotations.NullMarked;
