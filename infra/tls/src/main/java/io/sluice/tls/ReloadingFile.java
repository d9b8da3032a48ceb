package io.sluice.tls;

import io.sluice.api.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What a file holds now. Callers look for a change, at most once a second, so no thread has to watch it. Links are
 * followed, which is how the kubelet swaps a file. A version that cannot be read leaves the previous one in use.
 */
final class ReloadingFile<T> implements Supplier<T> {
    private static final long CHECK_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Path file;
    private final Function<Path, T> reader;
    private final AtomicLong checkedAtNanos = new AtomicLong(System.nanoTime());
    private volatile T value;
    // Both guarded by this.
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

    ReloadingFile(Path file, Function<Path, T> reader) {
        this.file = file;
        this.reader = reader;
        // Stamp, then read: a change between the two is read again rather than missed.
        this.stamp = Stamp.of(file);
        this.value = reader.apply(file);
    }

    @Override
    public T get() {
        long checkedAt = checkedAtNanos.get();
        long now = System.nanoTime();
        if (now - checkedAt >= CHECK_INTERVAL_NANOS && checkedAtNanos.compareAndSet(checkedAt, now)) {
            reloadIfChanged();
        }
        return value;
    }

    private synchronized void reloadIfChanged() {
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
