package io.sluice.pep.testing;

import io.micrometer.core.instrument.MeterRegistry;

/** Reads metrics as a test wants them. */
public final class Meters {
    private Meters() {}

    /** The value of a counter or a gauge. Fails if there is none of that name with those tags. */
    public static double read(MeterRegistry meters, String name, String... tags) {
        return meters.get(name).tags(tags).meter().measure().iterator().next().getValue();
    }
}
