/** Egress rules: which are valid, and which one decides a request. */
@NullMarked
package io.sluice.api.rule;

import org.jspecify.annotations.NullMarked;
