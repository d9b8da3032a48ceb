/** Mutations: what producers say about Actors and their documents. */
@NullMarked
package io.sluice.events;

import org.jspecify.annotations.NullMarked;
