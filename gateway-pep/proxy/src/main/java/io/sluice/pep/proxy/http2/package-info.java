/** HTTP/2 on a tunnel, as streams that each have their own flow control. */
@NullMarked
package io.sluice.pep.proxy.http2;

import org.jspecify.annotations.NullMarked;
