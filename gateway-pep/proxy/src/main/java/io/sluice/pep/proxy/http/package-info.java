/** Forwards HTTP requests one at a time, each to the origin that a router picks. */
@NullMarked
package io.sluice.pep.proxy.http;

import org.jspecify.annotations.NullMarked;
