package io.sluice.api;

/** Input that breaks a stated rule. The message reads {@code field: reason}, and is fit to show to a user. */
public final class InvalidInputException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_QUOTED_CHARS = 80;

    private final String field;
    private final String reason;

    /** Reports {@code reason} about the field at the dotted path {@code field}, which is empty for the whole input. */
    public InvalidInputException(String field, String reason) {
        super(field.isEmpty() ? reason : field + ": " + reason);
        this.field = field;
        this.reason = reason;
    }

    public String field() {
        return field;
    }

    public String reason() {
        return reason;
    }

    /** The same fault, as seen from the enclosing field {@code parent}. */
    public InvalidInputException within(String parent) {
        return new InvalidInputException(field.isEmpty() ? parent : parent + "." + field, reason);
    }

    /** Quotes untrusted text so that it stays one short line of printable ASCII in a message or a log. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < Math.min(text.length(), MAX_QUOTED_CHARS); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') {
                quoted.append('\\').append(c);
            } else if (c < ' ' || c > '~') {
                quoted.append(String.format("\\u%04x", (int) c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append(text.length() > MAX_QUOTED_CHARS ? "...\"" : "\"").toString();
    }
}
