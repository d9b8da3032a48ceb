package io.sluice.cli.client;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.CommandException;
import io.sluice.cli.flags.ClientFlags;
import io.sluice.events.Mutations;
import io.sluice.events.SharedMutation;
import io.sluice.proto.directory.AtespaceDescription;
import io.sluice.proto.directory.DescribeAtespaceRequest;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.publisher.Publisher;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.SharedTopic;
import io.sluice.topics.TopicAdmin;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes a change to a shared document all the way, as {@link Delivery} does an Actor's: to every running Actor. */
final class SharedDelivery {
    private static final Duration POLL = Duration.ofMillis(20);

    /** A fan-out has the timeout for each so many Actors, so that it does not fail for being large. */
    private static final int ACTORS_PER_TIMEOUT = 10_000;

    private final Delivery delivery;
    private final KafkaSettings kafka;
    private final Directory directory;
    private final Duration timeout;
    private final boolean waits;
    private final PrintWriter warnings;

    SharedDelivery(ClientFlags flags, Directory directory, Duration timeout, boolean waits, PrintWriter warnings) {
        this.delivery = new Delivery(flags, timeout, waits, warnings);
        this.kafka = flags.kafka();
        this.directory = directory;
        this.timeout = timeout;
        this.waits = waits;
        this.warnings = warnings;
    }

    /**
     * Sets a document, or deletes it if {@code rules} is null. Returns false if it was so already.
     *
     * @param approval is told how many Actors are running before anything is published, and may throw to prevent that
     */
    boolean deliver(String atespace, String document, @Nullable List<EgressRule> rules, LongConsumer approval) {
        SharedTopic topic = awaitEarlierChanges();
        AtespaceDescription before = directory.describe(atespace);
        SharedPlan plan = new SharedPlan(atespace, before);
        SharedMutation mutation = plan(plan, document, rules);
        long running = 0;
        long position = 0;
        if (mutation != null) {
            running = directory.countRunning(atespace);
            approval.accept(running);
            position = publish(mutation) + 1;
        }
        if (waits) {
            // What was true already may be an earlier command's work, which may still be on its way to the Actors.
            AtespaceDescription after = awaitFanOut(
                    new SharedPosition(topic.id().toString(), atespace, position), running, mutation != null);
            delivery.awaitEdge(positionsOf(after), mutation != null);
            confirm(atespace, plan, before, after);
        }
        return mutation != null;
    }

    /** The valid mutation that is needed, or null if none is. */
    static @Nullable SharedMutation plan(SharedPlan plan, String document, @Nullable List<EgressRule> rules) {
        SharedMutation mutation = plan.next(document, rules, Delivery.madeNow());
        if (mutation != null) {
            Mutations.validate(mutation);
            Mutations.validateSize(mutation);
        }
        return mutation;
    }

    /** Planning from state that lacks an earlier command's change would reuse its version. */
    private SharedTopic awaitEarlierChanges() {
        SharedTopic topic;
        try (TopicAdmin topics = new TopicAdmin(kafka)) {
            topic = topics.describeShared();
        }
        SharedPosition last = SharedPosition.last(kafka, topic, timeout);
        if (last != null) {
            describeAt(last);
        }
        return topic;
    }

    private long publish(SharedMutation mutation) {
        return delivery.<SharedMutation, Long>publish(List.of(mutation), Publisher::publish)
                .getFirst();
    }

    private AtespaceDescription awaitFanOut(SharedPosition position, long running, boolean published) {
        Duration limit = timeout.multipliedBy(1 + running / ACTORS_PER_TIMEOUT);
        Stopwatch waited = Stopwatch.createStarted();
        while (true) {
            AtespaceDescription present;
            try {
                present = describeAt(position);
            } catch (CommandException e) {
                throw Delivery.unconfirmed(published, String.valueOf(e.getMessage()));
            }
            if (!present.getFanOutPending()) {
                return present;
            }
            if (waited.elapsed().compareTo(limit) > 0) {
                throw Delivery.unconfirmed(published, "the resolver is still taking it to the running Actors");
            }
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
    }

    private AtespaceDescription describeAt(SharedPosition position) {
        return directory.describe(DescribeAtespaceRequest.newBuilder()
                .setAtespace(position.atespace())
                .setSharedTopicId(position.topicId())
                .setMinSharedPosition(position.offset())
                .build());
    }

    private static List<LogPosition> positionsOf(AtespaceDescription atespace) {
        return IntStream.range(0, atespace.getPositionsCount())
                .mapToObj(partition -> new LogPosition(partition, atespace.getPositions(partition)))
                .toList();
    }

    private void confirm(String atespace, SharedPlan plan, AtespaceDescription before, AtespaceDescription after) {
        if (after.hasRejection()) {
            warnings.println("warning: no Actor of " + atespace + " has access: "
                    + ActorText.sharedRejection(after.getRejection()));
            warnings.flush();
            if (!before.hasRejection()
                    || after.getRejection().getOffset() > before.getRejection().getOffset()) {
                throw CommandException.no("the resolver rejected a change to atespace " + atespace);
            }
        }
        if (!plan.holdsIn(after)) {
            throw Delivery.superseded("atespace " + atespace);
        }
    }
}
