package io.sluice.chaos;

import java.util.List;

/** Holds a history to one promise. */
interface Checker {
    static List<Checker> all() {
        return List.of(
                new NoAccessAfterTheBound(), new NoStepBackwards(), new NoLostMutation(), new NoCutWithoutCause());
    }

    /** One line for each breach. */
    List<String> violations(History history);

    default String name() {
        return getClass().getSimpleName();
    }
}
