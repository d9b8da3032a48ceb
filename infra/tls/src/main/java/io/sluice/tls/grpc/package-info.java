/** Mutual TLS and allow-lists for gRPC servers and channels. */
@NullMarked
package io.sluice.tls.grpc;

import org.jspecify.annotations.NullMarked;
