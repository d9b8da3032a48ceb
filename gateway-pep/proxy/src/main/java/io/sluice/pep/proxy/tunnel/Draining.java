package io.sluice.pep.proxy.tunnel;

/** The event that asks a stage to take no new work, and to finish its tunnel once what it has is done. It may repeat. */
public enum Draining {
    EVENT
}
