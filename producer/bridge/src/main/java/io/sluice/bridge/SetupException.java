package io.sluice.bridge;

import java.util.List;

/** The bridge will not work until somebody acts. Each problem is one line that ends with what mends it. */
public final class SetupException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String[] problems;

    SetupException(List<String> problems) {
        super(String.join("\n", problems));
        this.problems = problems.toArray(String[]::new);
    }

    SetupException(String problem) {
        this(List.of(problem));
    }

    static void throwIfAny(List<String> problems) {
        if (!problems.isEmpty()) {
            throw new SetupException(problems);
        }
    }

    public List<String> problems() {
        return List.of(problems);
    }
}
