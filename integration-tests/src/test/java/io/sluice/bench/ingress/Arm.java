package io.sluice.bench.ingress;

/**
 * A way to run the gateway. Each gets a process of its own, in this order: the edge can then be stopped, and the
 * baseline comes when the load's own JVM is warmest.
 */
enum Arm {
    WITH_EDGE,
    NO_EDGE,
    CACHE_OFF
}
