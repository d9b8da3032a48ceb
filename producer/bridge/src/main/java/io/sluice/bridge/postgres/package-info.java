/** Reads Substrate's two tables, by query and by logical replication. */
@NullMarked
package io.sluice.bridge.postgres;

import org.jspecify.annotations.NullMarked;
