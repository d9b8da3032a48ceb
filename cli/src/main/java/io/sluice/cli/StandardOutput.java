package io.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.List;

/**
 * The process's output, in UTF-8. Not System.out, which keeps its errors to itself: output cut short by a full disk
 * must not pass for whole.
 */
public final class StandardOutput extends PrintWriter {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final OutputStream stream;

    StandardOutput() {
        this(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), BUFFER_BYTES));
    }

    StandardOutput(OutputStream stream) {
        super(stream, true, UTF_8);
        this.stream = stream;
    }

    /** Prints text that is already in UTF-8. Taking a long list through characters again would double its cost. */
    public static void printEncoded(PrintWriter out, List<byte[]> pieces) {
        if (out instanceof StandardOutput standard) {
            standard.writeAll(pieces);
        } else {
            pieces.forEach(piece -> out.print(new String(piece, UTF_8)));
        }
        out.flush();
    }

    private void writeAll(List<byte[]> pieces) {
        flush();
        try {
            for (byte[] piece : pieces) {
                stream.write(piece);
            }
        } catch (IOException _) {
            setError();
        }
    }
}
