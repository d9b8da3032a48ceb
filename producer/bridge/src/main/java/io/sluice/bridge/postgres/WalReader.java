package io.sluice.bridge.postgres;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * Reads the slot on a thread of its own, which alone uses the stream, a bounded way ahead of its one consumer. The
 * driver can wait for a message only by blocking, and polling it would cost both latency and CPU.
 */
public final class WalReader implements AutoCloseable {
    private static final int MIN_BYTES = 256;

    private final PGReplicationStream stream;
    private final PgOutput decoder;
    private final BlockingQueue<Transaction> ready = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(Transaction.MAX_BYTES);
    private final Thread thread = new Thread(this::run, "bridge-wal");
    private volatile long confirmed;
    private volatile @Nullable Throwable failure;

    private WalReader(PGReplicationStream stream, PgOutput decoder) {
        this.stream = stream;
        this.decoder = decoder;
    }

    static WalReader start(PGReplicationStream stream, PgOutput decoder) {
        WalReader reader = new WalReader(stream, decoder);
        reader.thread.setDaemon(true);
        reader.thread.start();
        return reader;
    }

    /** The next transaction in commit order, or null if none comes in time. */
    public @Nullable Transaction next(Duration wait) throws SQLException, InterruptedException {
        Throwable cause = failure;
        if (cause != null && ready.isEmpty()) {
            throw new SQLException("the replication stream ended: " + cause.getMessage(), cause);
        }
        Transaction transaction = ready.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
        if (transaction != null) {
            room.release(weight(transaction));
        }
        return transaction;
    }

    /** Lets the slot forget everything up to this position. The server hears of it when it next sends a commit. */
    public void confirm(long position) {
        confirmed = position;
    }

    /** The thread ends once its {@link Replication} is closed too. */
    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        try {
            for (ByteBuffer message = stream.read(); message != null; message = stream.read()) {
                Transaction transaction = decoder.accept(message);
                if (transaction != null) {
                    hand(transaction);
                }
            }
            failure = new SQLException("the server closed it");
        } catch (SQLException | InterruptedException | RuntimeException | OutOfMemoryError e) {
            failure = e;
        }
    }

    private void hand(Transaction transaction) throws SQLException, InterruptedException {
        while (!room.tryAcquire(weight(transaction), 1, TimeUnit.SECONDS)) {
            // The server gives up on a client that says nothing.
            report();
        }
        ready.add(transaction);
        if (confirmed != stream.getLastFlushedLSN().asLong()) {
            report();
        }
    }

    private void report() throws SQLException {
        LogSequenceNumber position = LogSequenceNumber.valueOf(confirmed);
        stream.setFlushedLSN(position);
        stream.setAppliedLSN(position);
        stream.forceUpdateStatus();
    }

    private static int weight(Transaction transaction) {
        return Math.max(MIN_BYTES, transaction.bytes());
    }
}
