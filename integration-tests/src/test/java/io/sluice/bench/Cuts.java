package io.sluice.bench;

import com.google.common.math.Quantiles;
import io.sluice.cli.demo.Download;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Cuts tunnels one by one among a steady load of other changes. Each is timed from when its change was due, so a stall
 * counts against every change that it delays.
 *
 * @param settlingChanges come first, so that the garbage and compilation of the handshakes are not charged to a cut
 */
record Cuts(int changesPerSecond, int changesPerCut, int settlingChanges) {
    private static final int ROUNDS = 3;

    interface Changes {
        /** Revokes the policy of the tunnel at this index. */
        void revoke(int tunnel) throws Exception;

        /** Changes an Actor that has no tunnel. */
        void changeAnother() throws Exception;
    }

    /** The p50 and the p99 of each round, in milliseconds. */
    record Rounds(List<Double> medians, List<Double> tails) {}

    /** Fails if one of the {@code standing} tunnels, which nothing revokes, has ended by the last round. */
    static Rounds measure(int warmUpRounds, List<Download> standing, Callable<double[]> oneRound) throws Exception {
        Rounds rounds = new Rounds(new ArrayList<>(), new ArrayList<>());
        for (int round = -warmUpRounds; round < ROUNDS; round++) {
            double[] millis = oneRound.call();
            double median = Quantiles.median().compute(millis);
            double tail = Quantiles.percentiles().index(99).compute(millis);
            System.err.printf(
                    Locale.ROOT, "%s: p50 %.1f ms, p99 %.1f ms%n", round < 0 ? "warm-up" : "round", median, tail);
            if (round >= 0) {
                rounds.medians.add(median);
                rounds.tails.add(tail);
            }
        }
        if (standing.stream().anyMatch(download -> download.cutAtNanos().isDone())) {
            throw new AssertionError("a tunnel ended without a revocation");
        }
        return rounds;
    }

    /** The milliseconds that each tunnel took to be cut. */
    double[] round(List<Download> tunnels, Changes changes) throws Exception {
        long[] dueNanos = new long[tunnels.size()];
        long due = System.nanoTime();
        for (int i = -settlingChanges; i < tunnels.size() * changesPerCut; i++) {
            due += TimeUnit.SECONDS.toNanos(1) / changesPerSecond;
            parkUntil(due);
            if (i >= 0 && i % changesPerCut == 0) {
                dueNanos[i / changesPerCut] = due;
                changes.revoke(i / changesPerCut);
            } else {
                changes.changeAnother();
            }
        }

        double[] millis = new double[tunnels.size()];
        for (int i = 0; i < millis.length; i++) {
            millis[i] = millisToCut(tunnels.get(i), dueNanos[i]);
        }
        return millis;
    }

    static void parkUntil(long dueNanos) {
        while (System.nanoTime() - dueNanos < 0) {
            LockSupport.parkNanos(dueNanos - System.nanoTime());
        }
    }

    /** Fails if the tunnel survives the revocation that was due at {@code dueNanos}, or was cut before it. */
    static double millisToCut(Download download, long dueNanos) throws Exception {
        double millis = (download.cutAtNanos().get(30, TimeUnit.SECONDS) - dueNanos) / 1e6;
        if (millis <= 0) {
            throw new AssertionError("a tunnel was cut before its revocation");
        }
        return millis;
    }
}
