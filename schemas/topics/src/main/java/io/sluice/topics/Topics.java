package io.sluice.topics;

import io.sluice.api.name.Labels;

/** The names of one deployment's topics, groups and transactional IDs. Each starts with the prefix and a dot. */
public record Topics(String prefix) {
    public static final Topics DEFAULT = new Topics("sluice");

    /** A prefix holds no dot, so that no deployment's names, or prefixed ACLs, can cover another's. */
    public Topics {
        Labels.require("prefix", prefix);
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
        return prefix + ".effective";
    }

    /** Copies of the records that the resolver refused, each with its reason. */
    public String rejected() {
        return prefix + ".rejected";
    }

    /** The resolver's Kafka Streams application ID: its group, and the start of its transactional IDs. */
    public String resolverApplication() {
        return prefix + ".resolver";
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
}
