package io.sluice.topics;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.function.Consumer;

/** A thread that tells a role the epochs: as soon as they change, and several times a second in any case. */
public final class EpochWatcher implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(100);

    private final Thread thread;
    private volatile boolean closed;

    /** @param onFailure hears why the watch has ended, if the topic cannot be read or {@code listener} throws */
    public EpochWatcher(KafkaSettings settings, String name, Consumer<Epochs> listener, Consumer<Throwable> onFailure) {
        thread = new Thread(() -> watch(settings, listener, onFailure), name);
    }

    public void start() {
        thread.start();
    }

    /** Returns once the listener has been called for the last time. */
    @Override
    public void close() {
        closed = true;
        Uninterruptibles.joinUninterruptibly(thread);
    }

    /** The first calls may tell of less than the role already knows, since the topic is read from its start. */
    private void watch(KafkaSettings settings, Consumer<Epochs> listener, Consumer<Throwable> onFailure) {
        try (EpochReader reader = new EpochReader(settings)) {
            while (!closed) {
                listener.accept(reader.poll(INTERVAL));
            }
        } catch (RuntimeException | Error e) {
            onFailure.accept(e);
        }
    }
}
