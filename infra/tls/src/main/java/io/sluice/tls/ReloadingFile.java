package io.sluice.tls;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.sluice.api.InvalidInputException;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What a file holds now. One thread looks at every watched file twice a second, so a slow disk never holds up an event
 * loop. Links are followed, which is how the kubelet swaps a file. A version that cannot be read leaves the previous one
 * in use.
 */
public final class ReloadingFile<T> implements Supplier<T> {
    private static final Executor AFTER_AN_INTERVAL = CompletableFuture.delayedExecutor(
            500,
            TimeUnit.MILLISECONDS,
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("sluice-reload", true)));

    private final Path file;
    private final Function<Path, T> reader;
    private volatile T value;
    // Both confined to the watching thread.
    private Stamp stamp;
    private @Nullable Stamp warnedOf;

    private record Stamp(@Nullable Object inode, @Nullable FileTime modified, long size) {
        static Stamp of(Path file) {
            try {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                return new Stamp(attributes.fileKey(), attributes.lastModifiedTime(), attributes.size());
            } catch (IOException e) {
                // The reader will say what is wrong.
                return new Stamp(null, null, -1);
            }
        }
    }

    private ReloadingFile(Path file, Function<Path, T> reader) {
        this.file = file;
        this.reader = reader;
        // Stamp, then read: a change between the two is read again rather than missed.
        this.stamp = Stamp.of(file);
        this.value = reader.apply(file);
    }

    /**
     * Reads the file now, and watches it for as long as the result is reachable.
     *
     * @param reader throws an {@link InvalidInputException} that names the file if it cannot be used
     */
    public static <T> ReloadingFile<T> watch(Path file, Function<Path, T> reader) {
        ReloadingFile<T> watched = new ReloadingFile<>(file, reader);
        checkLater(new WeakReference<>(watched));
        return watched;
    }

    /** The same object until the file changes. Never touches the disk. */
    @Override
    public T get() {
        return value;
    }

    private static void checkLater(WeakReference<ReloadingFile<?>> reference) {
        AFTER_AN_INTERVAL.execute(() -> {
            ReloadingFile<?> watched = reference.get();
            if (watched != null) {
                // First, so that a reader which throws does not end the watch.
                checkLater(reference);
                watched.reloadIfChanged();
            }
        });
    }

    private void reloadIfChanged() {
        Stamp current = Stamp.of(file);
        if (current.equals(stamp)) {
            return;
        }
        try {
            value = reader.apply(file);
            // Only now, so that a read which failed for want of a file descriptor, say, is tried again.
            stamp = current;
            LoggerFactory.getLogger(ReloadingFile.class).info("Reloaded {}", file);
        } catch (InvalidInputException e) {
            if (!current.equals(warnedOf)) {
                warnedOf = current;
                LoggerFactory.getLogger(ReloadingFile.class)
                        .warn("Keeping the previous contents of {}", e.getMessage());
            }
        }
    }
}
