package io.sluice.cli.role;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** Owns the parts of a running process, and closes them, last first, when it is closed or the process is told to stop. */
public final class Lifetime implements AutoCloseable {
    private final Thread onSignal = new Thread(this::closeParts, "sluice-shutdown");
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    // Guarded by this.
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    public Lifetime() {
        Runtime.getRuntime().addShutdownHook(onSignal);
    }

    public synchronized <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    /** A new folder in {@code parent}, which is deleted with all that it holds. */
    public Path temporaryFolder(Path parent, String prefix) throws IOException {
        Path folder = Files.createTempDirectory(parent, prefix);
        // Only this user can enter the folder, so nobody can swap a link in while it is being deleted.
        own(() -> MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE));
        return folder;
    }

    /** Ends this lifetime if {@code terminated} fails, so that a process never stays up with a dead part. */
    public void dependOn(CompletableFuture<Void> terminated) {
        var _ = terminated.whenComplete((ignored, failure) -> {
            if (failure != null) {
                ended.completeExceptionally(failure);
            }
        });
    }

    /** Completes on closing, and fails with the cause if a part does. */
    public CompletableFuture<Void> ended() {
        return ended;
    }

    @Override
    public void close() {
        closeParts();
        try {
            Runtime.getRuntime().removeShutdownHook(onSignal);
        } catch (IllegalStateException alreadyStopping) {
            // The hook is what closed the parts.
        }
    }

    private synchronized void closeParts() {
        // First, so that what a part reports while it is being closed does not count as a failure.
        ended.complete(null);
        for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
            try {
                part.close();
            } catch (Exception e) {
                LoggerFactory.getLogger(Lifetime.class).warn("A part did not close cleanly", e);
            }
        }
    }
}
