/** The one thread and the clocks that the client's state machines are given. */
@NullMarked
package io.sluice.pep.client.loop;

import org.jspecify.annotations.NullMarked;
