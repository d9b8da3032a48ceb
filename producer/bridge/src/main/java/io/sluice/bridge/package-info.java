/** Publishes what Substrate commits to its PostgreSQL database as mutations. */
@NullMarked
package io.sluice.bridge;

import org.jspecify.annotations.NullMarked;
