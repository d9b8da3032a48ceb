/** The edge's copy of the effective topic, in RocksDB. */
@NullMarked
package io.sluice.edge.store;

import org.jspecify.annotations.NullMarked;
