package io.sluice.api.xds;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSortedMap;
import io.sluice.api.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Positions in some partitions of one mutation log, written {@code <log id>;<time>;<partition>=<offset>,...}.
 *
 * <p>An edge puts in each response's {@code system_version_info} the positions which that response reflects. A client
 * presents the highest it has seen in the {@link #HEADER} of its next stream, and the edge holds back the partitions on
 * which it is behind.
 *
 * @param logId the Kafka topic ID of the mutation log; empty when nothing has been seen
 * @param markMillis the time of the newest mark seen, which orders two logs, whose offsets do not compare
 * @param offsets the position in each partition, by partition number
 */
public record Positions(String logId, long markMillis, Map<Integer, Long> offsets) {
    /** The gRPC request header in which a client presents what it has seen. */
    public static final String HEADER = "sluice-positions";

    public static final Positions NONE = new Positions("", 0, Map.of());

    private static final Splitter PARTS = Splitter.on(';');
    private static final Splitter.MapSplitter OFFSETS =
            Splitter.on(',').omitEmptyStrings().withKeyValueSeparator('=');

    public Positions {
        offsets = ImmutableSortedMap.copyOf(offsets);
    }

    public static Positions parse(String text) {
        List<String> parts = PARTS.splitToList(text);
        if (parts.size() != 3) {
            throw malformed(text);
        }
        try {
            Map<Integer, Long> offsets = new TreeMap<>();
            OFFSETS.split(parts.get(2))
                    .forEach((partition, offset) -> offsets.put(Integer.valueOf(partition), Long.valueOf(offset)));
            return new Positions(parts.getFirst(), Long.parseLong(parts.get(1)), offsets);
        } catch (IllegalArgumentException e) {
            throw malformed(text);
        }
    }

    /** The position in {@code partition}, which is zero if none is listed. */
    public long offset(int partition) {
        return offsets.getOrDefault(partition, 0L);
    }

    @Override
    public String toString() {
        StringBuilder text =
                new StringBuilder(logId).append(';').append(markMillis).append(';');
        String separator = "";
        for (Map.Entry<Integer, Long> entry : offsets.entrySet()) {
            text.append(separator).append(entry.getKey()).append('=').append(entry.getValue());
            separator = ",";
        }
        return text.toString();
    }

    private static InvalidInputException malformed(String text) {
        return new InvalidInputException(
                "positions", quote(text) + " must be written <log id>;<time>;<partition>=<offset>,...");
    }
}
