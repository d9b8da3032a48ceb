/** A bounded cache of subscribed resources of one type, each with a proof of how current it is. */
@NullMarked
package io.sluice.pep.client.cache;

import org.jspecify.annotations.NullMarked;
