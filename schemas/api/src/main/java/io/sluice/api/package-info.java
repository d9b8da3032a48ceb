/** Limits and errors that every part of Sluice shares. */
@NullMarked
package io.sluice.api;

import org.jspecify.annotations.NullMarked;
