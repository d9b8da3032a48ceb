package io.sluice.pep.testing;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.micrometer.core.instrument.MeterRegistry;

/** Reads metrics as a test wants them. */
public final class Meters {
    private Meters() {}

    /** The value of a counter or a gauge. Fails if there is none of that name with those tags. */
    public static double read(MeterRegistry meters, String name, String... tags) {
        return requireNonNull(Iterables.getOnlyElement(
                        meters.get(name).tags(tags).meter().measure()))
                .getValue();
    }
}
