package io.sluice.resolver.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.api.Limits;
import io.sluice.api.name.ActorName;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.effective.Mark;
import io.sluice.resolver.merge.Arrival;
import io.sluice.resolver.shared.Slice;
import io.sluice.topics.EffectiveTopic;
import io.sluice.topics.NextSlice;
import io.sluice.topics.Refresh;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Everything that one task writes to Kafka besides its changelog. Confined to the task's stream thread. */
final class Outputs {
    static final String EFFECTIVE_SINK = "effective";
    static final String REJECTED_SINK = "rejected";
    static final String LOG_SINK = "forwarded";

    static final String REASON_HEADER = "sluice-reason";
    /** The {@code <partition>:<offset>} of the log record that a rejected or forwarded record is a copy of. */
    static final String ORIGIN_HEADER = "sluice-origin";

    private static final int MAX_COPIED_KEY_BYTES = 1024;

    private final ProcessorContext<byte[], Outgoing> context;
    private final int partition;
    private final Copies copies;

    Outputs(ProcessorContext<byte[], Outgoing> context, int partition, Copies copies) {
        this.context = context;
        this.partition = partition;
        this.copies = copies;
    }

    void effective(byte[] key, @Nullable EffectiveRecord effective, Arrival cause) {
        send(EFFECTIVE_SINK, key, Outgoing.of(partition, effective), position(cause), cause);
    }

    void mark(Mark mark, Arrival cause) {
        send(EFFECTIVE_SINK, EffectiveTopic.markKey(), Outgoing.of(partition, mark), position(cause), cause);
    }

    void rejected(Record<byte[], byte[]> record, String reason, Arrival arrival) {
        copy(REJECTED_SINK, record, partition, origin(arrival).add(REASON_HEADER, reason.getBytes(UTF_8)), arrival);
    }

    /** The copy has only the headers that are {@code kept}, since the record's own may be of any size. */
    void forwarded(Record<byte[], byte[]> record, Iterable<Header> kept, int rightPartition, Arrival arrival) {
        Headers headers = origin(arrival);
        kept.forEach(headers::add);
        copy(LOG_SINK, record, rightPartition, headers, arrival);
    }

    /** Appends a slice of fan-out to this task's own partition of the log. */
    void slice(Slice slice, Arrival cause) {
        if (!slice.more() || !copies.isOwed(partition, cause.offset())) {
            return;
        }
        Outgoing noValue = new Outgoing(partition, null);
        for (ActorName actor : slice.refreshes()) {
            send(LOG_SINK, new Refresh(actor).key(), noValue, new RecordHeaders(), cause);
        }
        NextSlice next = new NextSlice(cause.offset());
        send(LOG_SINK, next.key(), noValue, next.headers(), cause);
    }

    /**
     * Leaves out a key or value that is over its limit, because a copy that the broker refused would stop the stream. A
     * forwarded record without a value is still unreadable where it lands, as the original would have been.
     */
    private void copy(String sink, Record<byte[], byte[]> record, int to, Headers headers, Arrival arrival) {
        if (!copies.isOwed(partition, arrival.offset())) {
            return;
        }
        Outgoing value = new Outgoing(to, within(record.value(), Limits.MAX_RECORD_BYTES));
        send(sink, within(record.key(), MAX_COPIED_KEY_BYTES), value, headers, arrival);
    }

    private void send(String sink, byte @Nullable [] key, Outgoing value, Headers headers, Arrival cause) {
        context.forward(new Record<>(key, value, cause.logMillis(), headers), sink);
    }

    private Headers origin(Arrival arrival) {
        return new RecordHeaders().add(ORIGIN_HEADER, (partition + ":" + arrival.offset()).getBytes(UTF_8));
    }

    private static Headers position(Arrival cause) {
        return new RecordHeaders().add(EffectiveTopic.positionHeader(cause.position()));
    }

    private static byte @Nullable [] within(byte @Nullable [] bytes, int limit) {
        return bytes != null && bytes.length <= limit ? bytes : null;
    }
}
