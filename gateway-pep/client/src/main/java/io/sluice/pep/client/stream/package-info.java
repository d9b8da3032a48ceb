/** One Delta xDS stream, kept alive across edges and shared by every resource type. Knows nothing of gRPC. */
@NullMarked
package io.sluice.pep.client.stream;

import org.jspecify.annotations.NullMarked;
