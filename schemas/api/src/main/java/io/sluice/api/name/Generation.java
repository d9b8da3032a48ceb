package io.sluice.api.name;

/** One value of an Actor's effective policy. Generations are digests: they are equal or not, and have no order. */
public record Generation(String value) {
    @Override
    public String toString() {
        return value;
    }
}
