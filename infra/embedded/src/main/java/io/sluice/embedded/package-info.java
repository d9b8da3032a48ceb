/** A Kafka broker and a schema registry that run inside this process, on loopback only. */
@NullMarked
package io.sluice.embedded;

import org.jspecify.annotations.NullMarked;
