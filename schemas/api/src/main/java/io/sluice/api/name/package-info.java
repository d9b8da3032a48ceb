/** How Actors and the values that belong to them are named. */
@NullMarked
package io.sluice.api.name;

import org.jspecify.annotations.NullMarked;
