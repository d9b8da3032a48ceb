package io.sluice.cli;

/** Ends a command with one line on standard error and one of the documented exit codes. */
public final class CommandException extends RuntimeException {
    static final int NO = 1;
    static final int BAD_INPUT = 2;
    static final int UNREACHABLE = 3;

    private static final long serialVersionUID = 1L;

    private final int exitCode;

    private CommandException(int exitCode, String message) {
        super(message);
        this.exitCode = exitCode;
    }

    /** The question was understood, and the answer is no. */
    public static CommandException no(String message) {
        return new CommandException(NO, message);
    }

    public static CommandException badInput(String message) {
        return new CommandException(BAD_INPUT, message);
    }

    /** Something could not be reached, or did not confirm a change in time. */
    public static CommandException unreachable(String message) {
        return new CommandException(UNREACHABLE, message);
    }

    public int exitCode() {
        return exitCode;
    }
}
