package io.sluice.resolver.rebuild;

import com.google.common.base.Stopwatch;
import io.sluice.topics.KafkaUnavailableException;
import io.sluice.topics.TopicAdmin;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Waits for an epoch's committed offsets to come level with a log that keeps growing. It aims at the log's end, then at
 * the new end, until one such round is short.
 *
 * @param stallLimit how long the offsets may stand still, or Kafka be unreachable
 */
record CatchUp(TopicAdmin admin, int epoch, Duration stallLimit) {
    static final Duration POLL = Duration.ofMillis(100);
    private static final Duration SHORT_ROUND = Duration.ofSeconds(3);

    @FunctionalInterface
    interface Observer {
        /** Returns whether to go on waiting. */
        boolean reached(long offsets, long end);
    }

    /** Returns false if the observer gave up first. */
    boolean await(Observer observer) throws InterruptedException {
        Stopwatch round = Stopwatch.createStarted();
        // Never just one round, because the first may itself forward records to the end of the log.
        boolean going = reachEnd(observer);
        do {
            round.reset().start();
            going = going && reachEnd(observer);
        } while (going && round.elapsed().compareTo(SHORT_ROUND) > 0);
        return going;
    }

    private boolean reachEnd(Observer observer) throws InterruptedException {
        List<Long> ends = admin.logEnds();
        Stopwatch stalled = Stopwatch.createStarted();
        long furthest = 0;
        while (stalled.elapsed().compareTo(stallLimit) < 0) {
            try {
                List<Long> resolved = admin.epochAdmin().resolved(epoch, ends.size());
                long offsets = IntStream.range(0, ends.size())
                        .mapToLong(partition -> Math.min(resolved.get(partition), ends.get(partition)))
                        .sum();
                long end = ends.stream().mapToLong(Long::longValue).sum();
                if (!observer.reached(offsets, end)) {
                    return false;
                }
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (offsets == end) {
                    return true;
                }
                if (offsets > furthest) {
                    furthest = offsets;
                    stalled.reset().start();
                }
            } catch (KafkaUnavailableException e) {
                // A long replay is worth more than one lost answer.
                if (!e.isPassing()) {
                    throw e;
                }
            }
            Thread.sleep(POLL.toMillis());
        }
        throw new KafkaUnavailableException("epoch %d has come no closer to the end of the log in %d minutes"
                .formatted(epoch, stallLimit.toMinutes()));
    }
}
