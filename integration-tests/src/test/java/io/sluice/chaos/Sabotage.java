package io.sluice.chaos;

/** A protection to remove from a real run, and the checker that then has to fail. */
enum Sabotage {
    /** The first gateway's bound is an hour. */
    LAX_BOUND(new NoAccessAfterTheBound()),
    /** The first gateway's bound is the least that it accepts. */
    HASTY_BOUND(new NoCutWithoutCause()),
    /** The second gateway's clients go to both gateways by turns, so what they take for one shares no positions. */
    SPLIT_GATEWAY(new NoStepBackwards()),
    /** A producer counts some changes as acknowledged without sending them. */
    FALSE_ACK(new NoLostMutation());

    @SuppressWarnings("ImmutableEnumChecker") // Checkers have no fields.
    private final Checker checker;

    Sabotage(Checker checker) {
        this.checker = checker;
    }

    Checker checker() {
        return checker;
    }
}
