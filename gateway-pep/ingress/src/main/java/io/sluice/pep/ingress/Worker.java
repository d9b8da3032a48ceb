package io.sluice.pep.ingress;

import java.net.InetAddress;

/** Where a worker is, and who must answer there. */
record Worker(InetAddress address, String spiffeId) implements Workers.Destination {}
