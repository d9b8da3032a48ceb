package io.sluice.topics;

import com.google.common.base.CaseFormat;
import io.sluice.api.InvalidInputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourcePattern;
import org.jspecify.annotations.Nullable;

/** What a deployment needs from Kafka, for Sluice to create or for whoever runs the cluster to read. */
public final class TopicPlan {
    /** How long compacted topics keep a tombstone at least. A reader that was away for longer has to start afresh. */
    public static final Duration TOMBSTONE_RETENTION = Duration.ofDays(1);

    static final short DEFAULT_REPLICATION = 3;
    static final String BACKOFF_SETTING = "add.partitions.to.txn.retry.backoff.ms";
    static final int BACKOFF_MILLIS = 1;
    private static final int MAX_PARTITIONS = 1024;

    private TopicPlan() {}

    /** The topics and ACLs as a shell script for Kafka's own tools. With no replication factor, it asks for three. */
    public static String describe(Topics topics, int partitions, @Nullable Short replicationFactor) {
        validate(partitions, replicationFactor);
        short replication = replicationFactor == null ? DEFAULT_REPLICATION : replicationFactor;
        List<String> lines = new ArrayList<>();
        lines.add("# Set BOOTSTRAP to a broker's address. The partition counts can never change afterwards.");
        for (TopicKind kind : TopicKind.values()) {
            lines.add(createCommand(newTopic(kind, topics, partitions, replication)));
        }
        for (Role role : Role.values()) {
            lines.add("");
            lines.add("# The least that each " + lowerCase(role) + " needs. Put in your own principal.");
            role.grants(topics).forEach(grant -> lines.add(aclCommand(role.principal(topics), grant)));
        }
        lines.add("");
        lines.add("# Broker settings that shorten the slowest revocations:");
        lines.add("#   " + BACKOFF_SETTING + "=" + BACKOFF_MILLIS);
        lines.add("#   transaction.abort.timed.out.transaction.cleanup.interval.ms=1000");
        lines.add(
                "# Publishers and resolvers read the schema registry's subject " + topics.actorMutations() + "-value.");
        return String.join("\n", lines) + "\n";
    }

    static void validate(int partitions, @Nullable Short replicationFactor) {
        if (partitions < 1 || partitions > MAX_PARTITIONS) {
            throw new InvalidInputException("partitions", partitions + " must be from 1 to " + MAX_PARTITIONS);
        }
        if (replicationFactor != null && replicationFactor < 1) {
            throw new InvalidInputException("replication-factor", replicationFactor + " must be at least 1");
        }
    }

    static NewTopic newTopic(TopicKind kind, Topics topics, int logPartitions, short replicationFactor) {
        Map<String, String> configs = new LinkedHashMap<>();
        kind.settings(replicationFactor).forEach(setting -> configs.put(setting.name(), setting.value()));
        return new NewTopic(kind.nameIn(topics), kind.partitions(logPartitions), replicationFactor).configs(configs);
    }

    private static String createCommand(NewTopic topic) {
        StringBuilder command = new StringBuilder("kafka-topics.sh --bootstrap-server \"$BOOTSTRAP\" --create")
                .append(" --topic " + topic.name() + " \\\n")
                .append("  --partitions " + topic.numPartitions())
                .append(" --replication-factor " + topic.replicationFactor());
        topic.configs().forEach((name, value) -> command.append(" \\\n  --config " + name + "=" + value));
        return command.toString();
    }

    private static String aclCommand(String principal, Role.Grant grant) {
        ResourcePattern resource = grant.resource();
        StringBuilder command = new StringBuilder("kafka-acls.sh --bootstrap-server \"$BOOTSTRAP\" --add")
                .append(" --allow-principal " + principal + " \\\n")
                .append("  --" + lowerCase(resource.resourceType()).replace('_', '-') + " " + resource.name())
                .append(" --resource-pattern-type " + lowerCase(resource.patternType()));
        for (AclOperation operation : grant.operations()) {
            command.append(" --operation " + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, operation.name()));
        }
        return command.toString();
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
