package io.sluice.bridge;

import com.google.common.primitives.Longs;
import io.sluice.bridge.BridgeMetrics.Phase;
import io.sluice.bridge.postgres.Control;
import java.sql.SQLException;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the time into the WAL every second, from a thread of its own. When the stream brings one of these times back,
 * it has brought every transaction that committed earlier, which is what a heartbeat vouches for. They also keep the
 * slot moving on a quiet database, and the lock alive.
 */
final class Pulse implements AutoCloseable {
    private static final long INTERVAL_MILLIS = 1000;

    // Any role may write to the WAL, but only those that may replicate can learn this.
    private final String mark = "time " + UUID.randomUUID() + " ";
    private final Control control;
    private final String catalog;
    private final BridgeMetrics metrics;
    private final Consumer<SQLException> onFailure;
    private final Thread thread = new Thread(this::run, "bridge-pulse");

    private Pulse(Control control, String catalog, BridgeMetrics metrics, Consumer<SQLException> onFailure) {
        this.control = control;
        this.catalog = catalog;
        this.metrics = metrics;
        this.onFailure = onFailure;
    }

    /** Fails once the connection is lost, and the lock with it, or the catalog is no longer the given one. */
    static Pulse start(Control control, String catalog, BridgeMetrics metrics, Consumer<SQLException> onFailure) {
        Pulse pulse = new Pulse(control, catalog, metrics, onFailure);
        pulse.thread.setDaemon(true);
        pulse.thread.start();
        return pulse;
    }

    /** The time that a signal carries, or null if it is not one of this pulse's. */
    @Nullable
    Long timeOf(String signal) {
        return signal.startsWith(mark) ? Longs.tryParse(signal.substring(mark.length())) : null;
    }

    void beat() throws SQLException {
        long now = System.currentTimeMillis();
        // A stream that has silently lost a table would still bring the time back.
        if (!control.catalog().equals(catalog)) {
            throw new SQLException("the publication or one of its tables was changed");
        }
        control.signal(mark + now);
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        try {
            int beatsWithoutStream = 0;
            while (true) {
                beat();
                Control.Slot slot = control.slot();
                metrics.retainedBytes.set(slot == null ? 0 : slot.retainedBytes());
                // The reader cannot tell a connection that was silently dropped from one that has nothing to say.
                boolean dropped = metrics.phase == Phase.STREAMING && (slot == null || !slot.inUse());
                beatsWithoutStream = dropped ? beatsWithoutStream + 1 : 0;
                if (beatsWithoutStream > 1) {
                    throw new SQLException("the server has dropped the replication connection");
                }
                Thread.sleep(INTERVAL_MILLIS);
            }
        } catch (SQLException e) {
            onFailure.accept(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
