/** The port on which operators tell a gateway to hold its state. */
@NullMarked
package io.sluice.pep.client.control;

import org.jspecify.annotations.NullMarked;
