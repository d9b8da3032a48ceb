package io.sluice.pep.client;

import io.sluice.api.InvalidInputException;
import java.time.Duration;

/**
 * The limits that an operator may set on a client.
 *
 * @param maxStaleness how old a policy's proof may be before it grants nothing and its leases are revoked
 * @param grantWait how long a request waits for a policy that does not exist yet
 * @param maxEntries how many Actors are cached, those in use and those without a policy included
 * @param maxBytes how large the cached policies may be together, as the edge encodes them
 */
public record ClientLimits(Duration maxStaleness, Duration grantWait, int maxEntries, long maxBytes) {
    /**
     * How old a healthy system's proof can be: a heartbeat comes once a second, an edge passes it on once a second,
     * and a third is left for the way between them.
     */
    static final Duration HEALTHY_AGE = Duration.ofSeconds(3);

    private static final Duration LONGEST = Duration.ofDays(365);

    /** Room for the largest policy. */
    private static final long FEWEST_BYTES = 1 << 20;

    public static final ClientLimits DEFAULT =
            new ClientLimits(Duration.ofSeconds(60), Duration.ofSeconds(1), 100_000, 64 << 20);

    public ClientLimits {
        requireAtLeast("max-staleness", maxStaleness, HEALTHY_AGE);
        requireAtLeast("grant-wait", grantWait, Duration.ZERO);
        if (maxEntries < 1) {
            throw new InvalidInputException("max-entries", "must be at least 1");
        }
        if (maxBytes < FEWEST_BYTES) {
            throw new InvalidInputException("max-policy-mib", "must be at least 1");
        }
    }

    public ClientLimits withMaxStaleness(Duration maxStaleness) {
        return new ClientLimits(maxStaleness, grantWait, maxEntries, maxBytes);
    }

    public ClientLimits withGrantWait(Duration grantWait) {
        return new ClientLimits(maxStaleness, grantWait, maxEntries, maxBytes);
    }

    public ClientLimits withMaxEntries(int maxEntries) {
        return new ClientLimits(maxStaleness, grantWait, maxEntries, maxBytes);
    }

    public ClientLimits withMaxBytes(long maxBytes) {
        return new ClientLimits(maxStaleness, grantWait, maxEntries, maxBytes);
    }

    private static void requireAtLeast(String field, Duration value, Duration least) {
        if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
            throw new InvalidInputException(
                    field, "must be between " + least.toSeconds() + " seconds and " + LONGEST.toDays() + " days");
        }
    }
}
