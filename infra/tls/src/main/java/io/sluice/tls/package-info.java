/** Certificates: reading, reloading, issuing, and deciding whom they identify. */
@NullMarked
package io.sluice.tls;

import org.jspecify.annotations.NullMarked;
