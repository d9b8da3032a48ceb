package io.sluice.bench.load;

import java.time.Duration;

/** What some number of operations took. */
public record Cost(long operations, Duration cpu, Duration elapsed) {
    public static final Cost NONE = new Cost(0, Duration.ZERO, Duration.ZERO);

    public Cost plus(Cost other) {
        return new Cost(operations + other.operations, cpu.plus(other.cpu), elapsed.plus(other.elapsed));
    }

    public double cpuNanosEach() {
        return (double) cpu.toNanos() / operations;
    }

    public double cpuMicrosEach() {
        return cpuNanosEach() / 1000;
    }

    public double perSecond() {
        return operations * 1e9 / elapsed.toNanos();
    }
}
