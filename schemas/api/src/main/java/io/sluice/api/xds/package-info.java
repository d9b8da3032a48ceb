/** What an edge and its clients agree on beyond Delta xDS itself. */
@NullMarked
package io.sluice.api.xds;

import org.jspecify.annotations.NullMarked;
