package io.sluice.cli.client;

import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.TopicAdmin;
import java.util.List;

/** The end of each partition of the mutation log at one moment: past everything that was acknowledged before it. */
record LogEnd(List<Long> offsets) {
    static LogEnd read(KafkaSettings kafka) {
        try (TopicAdmin topics = new TopicAdmin(kafka)) {
            return new LogEnd(topics.logEnds());
        }
    }

    /** The end of the partition that holds {@code actor}. */
    LogPosition of(ActorName actor) {
        int partition = actor.partition(offsets.size());
        return new LogPosition(partition, offsets.get(partition));
    }
}
