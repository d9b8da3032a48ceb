package io.sluice.chaos;

import java.util.Locale;

/** One process of the cluster, through all of its restarts. */
record Node(Tier tier, int index) {
    enum Tier {
        BROKER,
        RESOLVER,
        EDGE,
        GATEWAY
    }

    @Override
    public String toString() {
        return tier.name().toLowerCase(Locale.ROOT) + "-" + index;
    }
}
