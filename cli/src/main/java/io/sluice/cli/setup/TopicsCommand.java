package io.sluice.cli.setup;

import io.sluice.cli.CommandException;
import io.sluice.cli.flags.ClientFlags;
import io.sluice.events.MutationSchemas;
import io.sluice.topics.Finding;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.TopicAdmin;
import io.sluice.topics.TopicPlan;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code sluice topics}. */
@Command(
        name = "topics",
        description = "Creates the topics and registers the schemas, or checks them, or prints them with their ACLs.",
        footer = {"%nExample:", "  sluice topics --bootstrap kafka:9092 --registry http://registry:8081 --partitions 8"
        })
public final class TopicsCommand implements Runnable {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(names = "--check", description = "Change nothing, and exit 1 if Sluice cannot run on these topics.")
    private boolean check;

    @Option(names = "--print", description = "Print the topics and ACLs, for a Kafka that someone else runs.")
    private boolean print;

    @Option(
            names = "--partitions",
            paramLabel = "N",
            description = "The partitions of each new topic, which cannot change later (default: 8).")
    private int partitions = 8;

    @Option(
            names = "--replication-factor",
            paramLabel = "N",
            description = "The replicas of each partition (default: 3, or every broker if there are fewer).")
    private @Nullable Short replicationFactor;

    @Mixin
    private ClientFlags client = new ClientFlags();

    /** Creates whichever topics are missing, and registers the schemas. */
    public static void create(KafkaSettings kafka, int partitions, @Nullable Short replicationFactor) {
        try (TopicAdmin admin = new TopicAdmin(kafka)) {
            admin.create(partitions, replicationFactor);
        }
        avroTopics(kafka).forEach(topic -> MutationSchemas.register(kafka.properties(), topic));
    }

    @Override
    public void run() {
        if (check && print) {
            throw CommandException.badInput("give --check or --print, not both");
        }
        PrintWriter out = spec.commandLine().getOut();
        if (print) {
            out.print(TopicPlan.describe(client.topics(), partitions, replicationFactor));
            out.flush();
            return;
        }
        KafkaSettings kafka = client.kafka();
        if (!check) {
            create(kafka, partitions, replicationFactor);
        }
        try (TopicAdmin admin = new TopicAdmin(kafka)) {
            List<Finding> findings = admin.check();
            findings.forEach(finding -> out.println((finding.fatal() ? "error: " : "note: ") + finding.message()));
            if (findings.stream().anyMatch(Finding::fatal)) {
                throw CommandException.no("Sluice cannot run on the topics of " + kafka);
            }
        }
        if (!avroTopics(kafka).stream().allMatch(topic -> MutationSchemas.isRegistered(kafka.properties(), topic))) {
            throw CommandException.no("the registry lacks this release's schema; `sluice topics` registers it");
        }
        out.println("The topics of " + kafka + " are ready.");
    }

    private static List<String> avroTopics(KafkaSettings kafka) {
        return List.of(kafka.topics().actorMutations(), kafka.topics().policyMutations());
    }
}
