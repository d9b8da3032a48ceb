package io.sluice.pep.egress;

import io.sluice.api.InvalidInputException;

/**
 * How many connections the egress gateway holds at once.
 *
 * @param tunnels in all, each counted from the end of its handshake until its last connection closes
 * @param tunnelsPerActor the same, for one Actor
 * @param handshakes connections in their handshake, or on their way to a refusal
 */
record ConnectionLimits(int tunnels, int tunnelsPerActor, int handshakes) {
    static final ConnectionLimits DEFAULT = new ConnectionLimits(20_000, 2_000, 4_000);

    ConnectionLimits {
        requirePositive("max-tunnels", tunnels);
        requirePositive("max-tunnels-per-actor", tunnelsPerActor);
        requirePositive("max-handshakes", handshakes);
    }

    private static void requirePositive(String field, int limit) {
        if (limit < 1) {
            throw new InvalidInputException(field, "must be at least 1, not " + limit);
        }
    }
}
