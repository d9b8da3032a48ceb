package io.sluice.topics;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** The kinds of Kafka client in a deployment, and the least that each must be allowed. Gateways need nothing. */
public enum Role {
    PUBLISHER(TopicKind.ACTOR_MUTATIONS, TopicKind.POLICY_MUTATIONS),
    RESOLVER(
            TopicKind.ACTOR_MUTATIONS,
            TopicKind.POLICY_MUTATIONS,
            TopicKind.EFFECTIVE,
            TopicKind.REJECTED,
            TopicKind.CHANGELOG,
            TopicKind.EPOCHS),
    BRIDGE(TopicKind.ACTOR_MUTATIONS),
    EDGE(TopicKind.EFFECTIVE, TopicKind.EPOCHS),
    /** Runs the commands: those that write, {@code topics --check} and {@code rebuild}, which needs no epoch's topics. */
    OPERATOR(TopicKind.ACTOR_MUTATIONS, TopicKind.POLICY_MUTATIONS, TopicKind.REJECTED, TopicKind.EPOCHS);

    /** Operations on one resource. Kafka lets whoever may read or write a resource describe it too. */
    record Grant(ResourcePattern resource, List<AclOperation> operations) {}

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<TopicKind> topicKinds;

    Role(TopicKind... topicKinds) {
        this.topicKinds = List.of(topicKinds);
    }

    /** This role's ACLs for {@code principal}, such as {@code User:sluice-edge}, ready for {@code Admin.createAcls}. */
    public List<AclBinding> acls(Topics topics, String principal) {
        List<AclBinding> acls = new ArrayList<>();
        for (Grant grant : grants(topics)) {
            for (AclOperation operation : grant.operations()) {
                acls.add(new AclBinding(
                        grant.resource(), new AccessControlEntry(principal, "*", operation, AclPermissionType.ALLOW)));
            }
        }
        return acls;
    }

    /** The principal that printed ACLs suggest. */
    String principal(Topics topics) {
        return "User:" + topics.prefix() + "-" + name().toLowerCase(Locale.ROOT);
    }

    List<TopicKind> topicKinds() {
        return topicKinds;
    }

    List<Grant> grants(Topics deployment) {
        // The names of every epoch start with those of the first.
        Topics topics = deployment.inEpoch(Epochs.FIRST);
        return switch (this) {
            case PUBLISHER ->
                List.of(
                        topic(topics.actorMutations(), WRITE),
                        topic(topics.policyMutations(), WRITE),
                        transactions(topics.publisherTransactions()));
            case RESOLVER ->
                List.of(
                        // It writes heartbeats, and moves records that arrived in the wrong partition.
                        topic(topics.actorMutations(), READ, WRITE, DESCRIBE_CONFIGS),
                        topic(topics.policyMutations(), READ, DESCRIBE_CONFIGS),
                        everyEpoch(topics.effective(), WRITE, DESCRIBE_CONFIGS),
                        topic(topics.rejected(), WRITE, DESCRIBE_CONFIGS),
                        everyEpoch(topics.resolverApplication() + "-", READ, WRITE, DESCRIBE_CONFIGS),
                        topic(topics.epochs(), READ, DESCRIBE_CONFIGS),
                        grant(ResourceType.GROUP, topics.resolverApplication(), PatternType.PREFIXED, READ),
                        transactions(topics.resolverApplication() + "-"));
            case BRIDGE ->
                List.of(
                        // Its checkpoint is an offset of the log, and committing one takes the right to read.
                        topic(topics.actorMutations(), READ, WRITE),
                        grant(ResourceType.GROUP, topics.bridges(), PatternType.PREFIXED, READ),
                        transactions(topics.bridges()));
            case EDGE ->
                List.of(
                        everyEpoch(topics.effective(), READ, DESCRIBE_CONFIGS),
                        topic(topics.epochs(), READ, DESCRIBE_CONFIGS));
            case OPERATOR ->
                List.of(
                        topic(topics.actorMutations(), READ, WRITE, DESCRIBE_CONFIGS),
                        topic(topics.policyMutations(), READ, WRITE, DESCRIBE_CONFIGS),
                        transactions(topics.publisherTransactions()),
                        // A rebuild is a resolver that also makes its own topics, and deletes its predecessor's.
                        everyEpoch(topics.effective(), WRITE, CREATE, DELETE, DESCRIBE_CONFIGS),
                        topic(topics.rejected(), WRITE, DESCRIBE_CONFIGS),
                        everyEpoch(topics.resolverApplication() + "-", READ, WRITE, CREATE, DELETE, DESCRIBE_CONFIGS),
                        topic(topics.epochs(), READ, WRITE, DESCRIBE_CONFIGS),
                        grant(ResourceType.GROUP, topics.resolverApplication(), PatternType.PREFIXED, READ, DELETE),
                        transactions(topics.resolverApplication() + "-"));
        };
    }

    private static Grant topic(String name, AclOperation... operations) {
        return grant(ResourceType.TOPIC, name, PatternType.LITERAL, operations);
    }

    private static Grant everyEpoch(String prefix, AclOperation... operations) {
        return grant(ResourceType.TOPIC, prefix, PatternType.PREFIXED, operations);
    }

    private static Grant transactions(String prefix) {
        return grant(ResourceType.TRANSACTIONAL_ID, prefix, PatternType.PREFIXED, WRITE);
    }

    private static Grant grant(ResourceType type, String name, PatternType pattern, AclOperation... operations) {
        return new Grant(new ResourcePattern(type, name, pattern), List.of(operations));
    }
}
