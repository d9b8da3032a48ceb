/** The library that publishes mutations. */
@NullMarked
package io.sluice.publisher;

import org.jspecify.annotations.NullMarked;
