/** Carries the stream over gRPC, to one edge address after another. */
@NullMarked
package io.sluice.pep.client.grpc;

import org.jspecify.annotations.NullMarked;
