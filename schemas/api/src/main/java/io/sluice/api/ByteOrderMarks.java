package io.sluice.api;

/** Windows editors start a UTF-8 file with a mark that most parsers take for part of the first line. */
public final class ByteOrderMarks {
    private ByteOrderMarks() {}

    /** Removes every mark, since files that were concatenated each bring their own. */
    public static String strip(String text) {
        return text.replace("\uFEFF", "");
    }
}
