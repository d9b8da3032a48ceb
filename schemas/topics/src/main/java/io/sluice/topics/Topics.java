package io.sluice.topics;

import com.google.common.primitives.Ints;
import io.sluice.api.name.Labels;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names of one deployment's topics, groups and transactional IDs. Each starts with the prefix and a dot.
 *
 * @param epoch which of the deployment's {@link Epochs} the effective topic and the resolver's names belong to
 */
public record Topics(String prefix, int epoch) {
    public static final Topics DEFAULT = new Topics("sluice");

    private static final Pattern EPOCH_NUMBER = Pattern.compile("\\.[a-z]+-epoch(\\d+)");

    /** A prefix holds no dot, so that no deployment's names, or prefixed ACLs, can cover another's. */
    public Topics {
        Labels.require("prefix", prefix);
    }

    public Topics(String prefix) {
        this(prefix, Epochs.FIRST);
    }

    public Topics inEpoch(int other) {
        return new Topics(prefix, other);
    }

    /** Says which epoch is current. */
    public String epochs() {
        return prefix + ".epochs";
    }

    /** What sets this epoch's names apart from the first one's. */
    public String epochSuffix() {
        return epoch == Epochs.FIRST ? "" : "-epoch" + epoch;
    }

    /** The log: each Actor's lifecycle and own documents, and the sources' heartbeats. */
    public String actorMutations() {
        return prefix + ".actor-mutations";
    }

    /** Documents shared by a whole atespace. */
    public String policyMutations() {
        return prefix + ".policy-mutations";
    }

    /** What is in force, compacted. Partition N is resolved from partition N of the log. */
    public String effective() {
        return prefix + ".effective" + epochSuffix();
    }

    /** Copies of the records that the resolver refused, each with its reason. */
    public String rejected() {
        return prefix + ".rejected";
    }

    /** The resolver's Kafka Streams application ID: its group, and the start of its transactional IDs. */
    public String resolverApplication() {
        return prefix + ".resolver" + epochSuffix();
    }

    /** The group that holds how much of {@link #policyMutations} has been copied into the log, in any epoch. */
    public String copierGroup() {
        return prefix + ".resolver-copier";
    }

    /** The name of the resolver's one state store. */
    public String resolverStore() {
        return "actors";
    }

    /** The changelog of {@link #resolverStore}, as Kafka Streams names it. */
    public String resolverChangelog() {
        return resolverApplication() + "-" + resolverStore() + "-changelog";
    }

    /** What every publisher's transactional ID starts with. */
    public String publisherTransactions() {
        return prefix + ".publisher-";
    }

    /** What each bridge's transactional ID and group start with. The rest is its source. */
    public String bridges() {
        return prefix + ".bridge-";
    }

    /** The epoch whose effective topic or changelog has this name, if any. */
    OptionalInt epochOf(String topic) {
        Matcher number = EPOCH_NUMBER.matcher(topic);
        Integer found = number.find() ? Ints.tryParse(number.group(1)) : null;
        Topics names = inEpoch(found == null ? Epochs.FIRST : found);
        return topic.equals(names.effective()) || topic.equals(names.resolverChangelog())
                ? OptionalInt.of(names.epoch())
                : OptionalInt.empty();
    }
}
