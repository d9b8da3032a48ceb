/** The resolver role: starts the stream, the heartbeats and the read API, and stops them together. */
@NullMarked
package io.sluice.resolver;

import org.jspecify.annotations.NullMarked;
