package io.sluice.pep.egress.audit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes records as JSON Lines, on a thread of its own. Safe for any thread, and never waits for the output: records
 * that find the queue full, or whose write fails, are counted, and the next write says how many there were.
 */
public final class AuditLog implements Consumer<AuditRecord>, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
    static final int MAX_QUEUED = 65_536;
    private static final int MAX_BATCH = 512;
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(5);

    /** The writer looks for records this often, so that no caller pays for waking it. */
    private static final long INTERVAL_MILLIS = 50;

    private final BlockingQueue<AuditRecord> queue = new ArrayBlockingQueue<>(MAX_QUEUED);
    private final AtomicLong unreportedLosses = new AtomicLong();
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Counter lost;
    private final Thread writer = new Thread(this::writeUntilClosed, "sluice-audit");

    // All confined to the writer.
    private final OutputStream out;
    private final List<AuditRecord> batch = new ArrayList<>();
    private final ByteArrayOutputStream lines = new ByteArrayOutputStream();
    private boolean failing;

    private AuditLog(OutputStream out, MeterRegistry registry) {
        this.out = out;
        this.lost = Counter.builder("sluice.egress.audit.lost")
                .description("Audit records that found the queue full, or whose write failed")
                .register(registry);
    }

    /** Takes ownership of {@code out}, which must throw when it fails, as a {@code PrintStream} does not. */
    public static AuditLog writingTo(OutputStream out, MeterRegistry registry) {
        AuditLog log = new AuditLog(out, registry);
        log.writer.setDaemon(true);
        log.writer.start();
        return log;
    }

    /**
     * Appends to a file, which something else may truncate at any time.
     *
     * @throws InvalidInputException if it cannot be opened
     */
    public static AuditLog appendingTo(Path file, MeterRegistry registry) {
        return rotating(file, Long.MAX_VALUE, registry);
    }

    /** As {@link #appendingTo}, but a file that has reached {@code maxBytes} replaces {@code NAME.1}. */
    public static AuditLog rotating(Path file, long maxBytes, MeterRegistry registry) {
        try {
            return writingTo(new AuditFile(file, maxBytes), registry);
        } catch (IOException e) {
            throw new InvalidInputException(
                    file.toString(),
                    "cannot be opened for appending (" + e.getClass().getSimpleName() + ")");
        }
    }

    @Override
    public void accept(AuditRecord record) {
        if (closing.getCount() == 0 || !queue.offer(record)) {
            lose(1);
        }
    }

    /** Writes what is queued and closes the output, but waits only five seconds for an output that is stuck. */
    @Override
    public void close() {
        closing.countDown();
        Uninterruptibles.joinUninterruptibly(writer, CLOSE_LIMIT);
        long unwritten = queue.size() + unreportedLosses.get();
        if (unwritten > 0) {
            LOG.warn("The audit log ends without {} records", unwritten);
        }
    }

    private void writeUntilClosed() {
        try (out) {
            boolean last;
            do {
                last = Uninterruptibles.awaitUninterruptibly(closing, INTERVAL_MILLIS, MILLISECONDS);
                do {
                    writeBatch();
                } while (!queue.isEmpty());
            } while (!last);
        } catch (IOException e) {
            LOG.warn("Cannot close the audit log: {}", e.getMessage());
        }
    }

    private void writeBatch() {
        queue.drainTo(batch, MAX_BATCH);
        long losses = unreportedLosses.getAndSet(0);
        if (batch.isEmpty() && losses == 0) {
            return;
        }
        try {
            lines.reset();
            if (failing) {
                // The write that failed may have left half a line.
                lines.write('\n');
            }
            AuditLines.write(lines, batch, losses);
            lines.writeTo(out);
            out.flush();
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                LOG.warn("Cannot write the audit log, so records are being lost: {}", e.getMessage());
            }
            failing = true;
            unreportedLosses.addAndGet(losses);
            lose(batch.size());
        }
        batch.clear();
    }

    private void lose(int records) {
        lost.increment(records);
        unreportedLosses.addAndGet(records);
    }
}
