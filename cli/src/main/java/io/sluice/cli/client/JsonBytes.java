package io.sluice.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonPrimitive;
import java.util.Arrays;

/**
 * One line of JSON, built in UTF-8. Its caller sees to the syntax. A generator checks each step, which without the
 * optimizing compiler doubles the cost of a long list.
 */
final class JsonBytes {
    private byte[] bytes = new byte[1024];
    private int size;

    void add(char punctuation) {
        reserve(1);
        bytes[size++] = (byte) punctuation;
    }

    void add(byte[] json) {
        add(json, 0, json.length);
    }

    void add(byte[] json, int start, int length) {
        reserve(length);
        System.arraycopy(json, start, bytes, size, length);
        size += length;
    }

    void add(String json) {
        add(json.getBytes(UTF_8));
    }

    /** Adds UTF-8 text as a string. */
    void addString(byte[] text, int start, int length) {
        if (needsEscapes(text, start, start + length)) {
            add(new JsonPrimitive(new String(text, start, length, UTF_8)).toString());
        } else {
            add('"');
            add(text, start, length);
            add('"');
        }
    }

    /** Ends an object in which a comma follows each member. */
    void closeObject() {
        if (bytes[size - 1] == ',') {
            size--;
        }
        add('}');
    }

    /** Returns the line, and starts another. */
    byte[] take() {
        byte[] line = Arrays.copyOf(bytes, size);
        size = 0;
        return line;
    }

    /** Bytes beyond ASCII are negative, so Gson sees those too: some of them end a line. */
    private static boolean needsEscapes(byte[] text, int start, int end) {
        for (int i = start; i < end; i++) {
            byte next = text[i];
            if (next < ' ' || next == '"' || next == '\\') {
                return true;
            }
        }
        return false;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, 2 * (size + more));
        }
    }
}
