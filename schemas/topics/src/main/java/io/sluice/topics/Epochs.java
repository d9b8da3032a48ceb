package io.sluice.topics;

import java.util.List;

/**
 * The epochs in use. An epoch is one resolution of the log, with its own effective topic, changelog and Kafka Streams
 * application. Each rebuild makes one.
 *
 * @param live in rising order; there are several only while resolvers and edges move to the last
 */
public record Epochs(List<Integer> live) {
    /** The epoch of a deployment that has never been rebuilt. */
    public static final int FIRST = 1;

    public Epochs {
        live = List.copyOf(live);
    }

    public int current() {
        return live.getLast();
    }

    /** Whether an epoch is out of use, so that its topics may be deleted at any moment. */
    public boolean isRetired(int epoch) {
        return epoch < live.getFirst();
    }
}
