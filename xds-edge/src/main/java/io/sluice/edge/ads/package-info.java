/** Carries the stream logic over gRPC's aggregated discovery service. */
@NullMarked
package io.sluice.edge.ads;

import org.jspecify.annotations.NullMarked;
