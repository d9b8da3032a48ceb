/** Finds the worker that hosts an Actor, from a cache or by resuming it. Knows nothing of how requests are carried. */
@NullMarked
package io.sluice.pep.ingress.routing;

import org.jspecify.annotations.NullMarked;
