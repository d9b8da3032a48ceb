/** The gRPC read API over the resolver's store. */
@NullMarked
package io.sluice.resolver.directory;

import org.jspecify.annotations.NullMarked;
