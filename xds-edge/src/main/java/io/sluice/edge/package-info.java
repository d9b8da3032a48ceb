/** The edge role: follows the effective topic, and serves it over Delta xDS. */
@NullMarked
package io.sluice.edge;

import org.jspecify.annotations.NullMarked;
