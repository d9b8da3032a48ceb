package io.sluice.pep.client;

/** The answer to a request for an Actor's policy. */
public sealed interface Admission permits Lease, Refusal {}
