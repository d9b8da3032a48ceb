package io.sluice.pep.client.stream;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.pep.client.loop.Moment;
import io.sluice.proto.v1.Progress;
import java.util.List;
import java.util.stream.Stream;

/**
 * How current one stream has proved each partition to be. It says nothing about what another stream delivered, and
 * stands still once its own has ended. Written on the loop.
 */
public final class StreamProgress {
    /** How far a source's clock may run ahead of this one. A time further ahead proves nothing. */
    static final long MAX_SKEW_MILLIS = 5_000;

    /** One partition of one stream. Readable from any thread. */
    public static final class Partition {
        private volatile Moment completeUntil = Moment.NEVER;
        private volatile Moment reported = Moment.NEVER;

        /** Every change made before this moment has been delivered, for the names that the stream has answered. */
        public Moment completeUntil() {
            return completeUntil;
        }

        /** When the stream last reported its progress, whether or not that had moved. */
        public Moment reported() {
            return reported;
        }
    }

    private final List<Partition> partitions;
    private String logId = "";
    private boolean fromTheFuture;

    StreamProgress(int partitionCount) {
        partitions = Stream.generate(Partition::new).limit(partitionCount).toList();
    }

    public Partition partitionOf(ActorName actor) {
        return partitions.get(actor.partition(partitions.size()));
    }

    /** Counts {@code progress}, or throws if it is about another log than this stream's earlier answers were. */
    void advance(Progress progress, Moment now) {
        if (progress.getPartitionsCount() != partitions.size()
                || !(logId.isEmpty() || logId.equals(progress.getLogId()))) {
            throw new InvalidInputException("progress", "the mutation log has been replaced or repartitioned");
        }
        logId = progress.getLogId();
        fromTheFuture = false;
        for (int i = 0; i < partitions.size(); i++) {
            long claimed = progress.getPartitions(i).getCompleteUntilMillis();
            Partition partition = partitions.get(i);
            partition.reported = now;
            if (claimed > now.wallMillis() + MAX_SKEW_MILLIS) {
                fromTheFuture = true;
            } else if (claimed > Math.max(0, partition.completeUntil.wallMillis())) {
                partition.completeUntil = now.minusMillis(Math.max(0, now.wallMillis() - claimed));
            }
        }
    }

    /** Whether the latest progress had a time that was too far ahead to count. */
    boolean isFromTheFuture() {
        return fromTheFuture;
    }

    Moment oldest(Moment now) {
        return partitions.stream().map(Partition::completeUntil).reduce(now, now::older);
    }

    Moment youngest(Moment now) {
        return partitions.stream().map(Partition::completeUntil).reduce(Moment.NEVER, now::younger);
    }
}
