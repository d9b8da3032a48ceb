package io.sluice.pep.egress.audit;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file that is only appended to, so that writing starts again at its beginning when something truncates it. A write
 * that finds it full first renames it to {@code NAME.1}. Confined to the writing thread.
 */
final class AuditFile extends OutputStream {
    private final Path file;
    private final long maxBytes;
    private FileChannel channel;

    AuditFile(Path file, long maxBytes) throws IOException {
        this.file = file;
        this.maxBytes = maxBytes;
        this.channel = FileChannel.open(file, CREATE, APPEND);
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (channel.size() >= maxBytes) {
            rotate();
        }
        Channels.newOutputStream(channel).write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private void rotate() throws IOException {
        // It is absent if someone deleted it, or if the last attempt failed after this step.
        if (Files.exists(file)) {
            Files.move(file, file.resolveSibling(file.getFileName() + ".1"), ATOMIC_MOVE);
        }
        FileChannel full = channel;
        channel = FileChannel.open(file, CREATE, APPEND);
        full.close();
    }
}
