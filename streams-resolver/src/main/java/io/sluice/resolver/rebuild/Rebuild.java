package io.sluice.resolver.rebuild;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.events.MutationSchemas;
import io.sluice.resolver.stream.Heartbeats;
import io.sluice.resolver.stream.ResolverStream;
import io.sluice.resolver.stream.StreamSettings;
import io.sluice.resolver.stream.UnusableLogException;
import io.sluice.topics.EpochAdmin;
import io.sluice.topics.EpochReader;
import io.sluice.topics.EpochWriter;
import io.sluice.topics.Epochs;
import io.sluice.topics.Finding;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import io.sluice.topics.LogDescription;
import io.sluice.topics.Role;
import io.sluice.topics.TopicAdmin;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One rebuild, on its caller's thread.
 *
 * <pre>
 * claim    takes an epoch number that no other rebuild has, and makes its topics
 * replay   resolves the whole log into them, in this process; no resolver or edge looks at them
 * publish  one record, the only step that changes what is in force; resolvers and edges start to move
 * retire   once resolvers have taken over and edges have had time, earlier epochs are stopped and deleted
 * </pre>
 */
public final class Rebuild {
    private static final Logger LOG = LoggerFactory.getLogger(Rebuild.class);
    private static final Duration REPLAY_STALL = Duration.ofMinutes(2);
    // Resolvers commit nothing while they restore the new store. This and the grace fit in the longest overlap.
    private static final Duration TAKEOVER_STALL = EpochReader.MAX_OVERLAP.dividedBy(2);
    private static final Duration MIN_GRACE = Duration.ofSeconds(3);
    private static final Duration MAX_GRACE = Duration.ofMinutes(10);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(30);
    // The replay is alone in its group, so nothing ever calls it.
    private static final HostAndPort NO_READ_API = HostAndPort.fromParts("localhost", 0);

    private final KafkaSettings kafka;
    private final TopicAdmin admin;
    private final EpochAdmin epochs;
    private final RebuildListener listener;
    private final int predecessor;

    private Rebuild(KafkaSettings kafka, TopicAdmin admin, RebuildListener listener) {
        this.kafka = kafka;
        this.admin = admin;
        this.epochs = admin.epochAdmin();
        this.listener = listener;
        this.predecessor = admin.epochs().current();
    }

    /**
     * Rebuilds, and returns the new epoch.
     *
     * @param workDir an empty directory with room for the state of every partition, of no use afterwards
     * @throws RebuildRefusedException if the log is unfit, or another rebuild was published first
     */
    public static int run(KafkaSettings kafka, Path workDir, RebuildListener listener) throws InterruptedException {
        // A static member would keep its partitions from the resolvers after it had stopped.
        KafkaSettings dynamic = new KafkaSettings(
                kafka.topics(),
                Maps.filterKeys(kafka.properties(), name -> !name.endsWith(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG)));
        try (TopicAdmin admin = new TopicAdmin(dynamic)) {
            return new Rebuild(dynamic, admin, listener).run(workDir);
        } catch (RuntimeException e) {
            // Kafka's clients report an interrupt with an unchecked exception, and set the flag again.
            if (Thread.interrupted()) {
                throw (InterruptedException) new InterruptedException().initCause(e);
            }
            throw e;
        }
    }

    private int run(Path workDir) throws InterruptedException {
        LogDescription log = requireWholeLog();
        try (EpochWriter writer = new EpochWriter(kafka)) {
            int epoch = writer.claim(epochs.existing().stream().reduce(predecessor, Math::max));
            Stopwatch replaying = Stopwatch.createStarted();
            try {
                admin.createEpoch(epoch);
                listener.started(epoch);
                replay(epoch, log, workDir);
            } catch (InterruptedException | RuntimeException e) {
                discard(epoch);
                throw e;
            }
            writer.publish(epoch);
            listener.published(epoch);
            awaitMove(epoch, replaying.elapsed());
            writer.retireBefore(epoch);
            deleteBefore(epoch);
            return epoch;
        }
    }

    private LogDescription requireWholeLog() {
        LogDescription log = admin.describeLog();
        String name = kafka.topics().actorMutations();
        Map<String, Integer> counts = epochs.partitionCounts(predecessor);
        if (!counts.isEmpty() && !counts.containsValue(log.partitionCount())) {
            throw new RebuildRefusedException(
                    "%s has %d partitions, but its Actors were placed over another number (%s), so a replay would lose them"
                            .formatted(name, log.partitionCount(), counts));
        }
        for (Finding finding : admin.check(Role.OPERATOR, predecessor)) {
            if (finding.fatal()) {
                throw new RebuildRefusedException(finding.message());
            }
        }
        MutationSchemas.requireRegistered(kafka.properties(), name);
        List<Long> starts = admin.logStarts();
        for (int partition = 0; partition < starts.size(); partition++) {
            if (starts.get(partition) > 0) {
                throw new RebuildRefusedException(
                        "%s was trimmed: partition %d starts at offset %d, so a replay could miss a revocation"
                                .formatted(name, partition, starts.get(partition)));
            }
        }
        return log;
    }

    private void replay(int epoch, LogDescription log, Path workDir) throws InterruptedException {
        MeterRegistry meters = new SimpleMeterRegistry();
        int partitions = log.partitionCount();
        try (EpochReader published = new EpochReader(kafka)) {
            requireUnrivalled(published.readToEnd());
            try (ResolverStream stream = new ResolverStream(
                            new StreamSettings(kafka.inEpoch(epoch), workDir, NO_READ_API, 0),
                            log,
                            new UnmadeCopies(partitions, () -> epochs.resolved(predecessor, partitions)),
                            meters);
                    // With the resolvers down, these are what gives the new epoch recent marks.
                    var _ = Heartbeats.start(kafka, log, stream::fail, Clock.systemUTC(), meters)) {
                stream.start();
                new CatchUp(admin, epoch, REPLAY_STALL).await((offsets, end) -> {
                    requireUnrivalled(published.poll(Duration.ZERO));
                    requireRunning(stream);
                    listener.replayed(offsets, end);
                    return true;
                });
            }
            // Only after the last record: the replay counted on its predecessor for copies, which a successor ends.
            requireUnrivalled(published.readToEnd());
        }
    }

    private static void requireRunning(ResolverStream stream) {
        try {
            stream.terminated().getNow(null);
        } catch (CompletionException e) {
            throw e.getCause() instanceof UnusableLogException unusable
                    ? new RebuildRefusedException(String.valueOf(unusable.getMessage()))
                    : e;
        }
    }

    private void requireUnrivalled(Epochs published) {
        if (published.current() > predecessor) {
            throw new RebuildRefusedException(
                    "another rebuild finished first, and its epoch " + published.current() + " is in force");
        }
    }

    private void discard(int epoch) {
        boolean interrupted = Thread.interrupted();
        try {
            epochs.delete(epoch);
        } catch (KafkaUnavailableException e) {
            LOG.warn("The topics of epoch {} are left for the next rebuild to delete: {}", epoch, e.getMessage());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void awaitMove(int epoch, Duration replayTime) throws InterruptedException {
        boolean takenOver;
        try (EpochReader published = new EpochReader(kafka)) {
            takenOver = new CatchUp(admin, epoch, TAKEOVER_STALL).await((offsets, end) -> {
                int current = published.poll(Duration.ZERO).current();
                if (current > epoch) {
                    throw new RebuildRefusedException("another rebuild has since put epoch " + current + " in force");
                }
                return hasResolversBefore(epoch + 1);
            });
        }
        if (!takenOver) {
            listener.noResolvers();
            return;
        }
        // Edges join no group, so Kafka cannot say when they have moved. Reading a topic is faster than resolving it.
        Duration grace = Comparators.min(Comparators.max(replayTime, MIN_GRACE), MAX_GRACE);
        listener.takenOver(grace);
        Thread.sleep(grace.toMillis());
    }

    /** Asks about every epoch, because resolvers that outlived the epochs topic may run any of them. */
    private boolean hasResolversBefore(int epoch) {
        return IntStream.concat(
                        IntStream.of(predecessor), epochs.existing().stream().mapToInt(Integer::intValue))
                .distinct()
                .anyMatch(earlier -> earlier < epoch && epochs.hasResolvers(earlier));
    }

    private void deleteBefore(int epoch) throws InterruptedException {
        // A broker may make a deleted topic again for a stream that still writes to it.
        Stopwatch waited = Stopwatch.createStarted();
        while (hasResolversBefore(epoch) && waited.elapsed().compareTo(STOP_LIMIT) < 0) {
            Thread.sleep(CatchUp.POLL.toMillis());
        }
        epochs.existing().stream().filter(earlier -> earlier < epoch).forEach(epochs::delete);
    }
}
