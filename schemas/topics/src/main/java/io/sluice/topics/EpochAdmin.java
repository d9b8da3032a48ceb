package io.sluice.topics;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Looks after the topics and the group of each epoch, on the client of the {@link TopicAdmin} that made it. */
public final class EpochAdmin {
    private final Topics topics;
    private final AdminCalls calls;

    EpochAdmin(Topics topics, AdminCalls calls) {
        this.topics = topics;
        this.calls = calls;
    }

    /** Every epoch that has a topic, in rising order. */
    public List<Integer> existing() {
        Set<String> names =
                calls.await("list the topics", calls.client().listTopics().names());
        return names.stream()
                .flatMapToInt(name -> topics.epochOf(name).stream())
                .distinct()
                .sorted()
                .boxed()
                .toList();
    }

    /** The partition count of each topic that an epoch still has, by name. */
    public Map<String, Integer> partitionCounts(int epoch) {
        Map<String, Integer> counts = new TreeMap<>();
        for (String name : topicNames(epoch)) {
            TopicDescription topic = calls.describe(name);
            if (topic != null) {
                counts.put(name, topic.partitions().size());
            }
        }
        return counts;
    }

    /** The offset that an epoch's resolvers have committed in each of the log's partitions, or else zero. */
    public List<Long> resolved(int epoch, int partitionCount) {
        String group = topics.inEpoch(epoch).resolverApplication();
        Map<Integer, Long> offsets = new TreeMap<>();
        calls.await(
                        "read the offsets of " + group,
                        calls.client().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .forEach((partition, committed) -> {
                    if (committed != null && partition.topic().equals(topics.actorMutations())) {
                        offsets.put(partition.partition(), committed.offset());
                    }
                });
        return IntStream.range(0, partitionCount)
                .mapToObj(partition -> offsets.getOrDefault(partition, 0L))
                .toList();
    }

    public boolean hasResolvers(int epoch) {
        String group = topics.inEpoch(epoch).resolverApplication();
        Map<String, ConsumerGroupDescription> found = calls.awaitUnless(
                GroupIdNotFoundException.class,
                "describe " + group,
                calls.client().describeConsumerGroups(List.of(group)).all());
        return found != null
                && found.values().stream().anyMatch(each -> !each.members().isEmpty());
    }

    /** Deletes whatever is left of an epoch. */
    public void delete(int epoch) {
        String group = topics.inEpoch(epoch).resolverApplication();
        // A group that cannot be deleted yet does no harm, and Kafka forgets it once it has been idle for a while.
        calls.awaitUnless(
                ApiException.class,
                "delete " + group,
                calls.client().deleteConsumerGroups(List.of(group)).all());
        calls.client()
                .deleteTopics(topicNames(epoch))
                .topicNameValues()
                .forEach((name, deleted) ->
                        calls.awaitUnless(UnknownTopicOrPartitionException.class, "delete " + name, deleted));
    }

    private List<String> topicNames(int epoch) {
        List<String> names = new ArrayList<>();
        TopicKind.OF_EPOCH.forEach(kind -> names.add(kind.nameIn(topics.inEpoch(epoch))));
        return names;
    }
}
