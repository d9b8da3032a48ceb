package io.sluice.cli.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Uid;
import io.sluice.cli.CommandException;
import io.sluice.pep.client.EdgeReader;
import io.sluice.pep.client.PolicyUpdate;
import io.sluice.proto.directory.ActorDescription;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code sluice watch}: what a gateway would be told about an Actor. */
@Command(
        name = "watch",
        description = {
            "Prints an Actor's policy as an edge serves it, then each change, until interrupted.",
            "If the Actor is deleted and created again, follows the new one. --json prints one object a line."
        },
        footer = {"%nExample:", "  sluice watch shop/agent"})
public final class WatchCommand extends ReadingCommand {
    private static final int MAX_UNPRINTED = 256;
    private static final Duration SUCCESSOR_POLL = Duration.ofMillis(500);

    @Mixin
    private ActorArgument actor = new ActorArgument();

    @Override
    protected void run() throws Exception {
        try (Directory directory = openDirectory();
                EdgeReader edge = EdgeReader.connect(deployment.edges(), deployment.transport())) {
            ActorIdentity watched = identityOf(directory.require(actor.name()));
            while (watched != null) {
                watched = follow(watched, edge, directory);
            }
        } catch (InterruptedException e) {
            // Being interrupted is how a watch ends.
            Thread.currentThread().interrupt();
        }
    }

    /** Returns the Actor's successor when it has one, or null when nobody reads the output any more. */
    private @Nullable ActorIdentity follow(ActorIdentity watched, EdgeReader edge, Directory directory)
            throws Exception {
        BlockingQueue<PolicyUpdate> updates = new ArrayBlockingQueue<>(MAX_UNPRINTED);
        AutoCloseable subscription = edge.watch(watched, update -> {
            // A stalled terminal loses the oldest changes, never the latest.
            while (!updates.offer(update)) {
                updates.poll();
            }
        });
        try (subscription) {
            PolicyUpdate update = updates.poll(timeout.toMillis(), MILLISECONDS);
            if (update == null) {
                throw CommandException.unreachable("no edge of " + deployment.edges() + " answered within --timeout");
            }
            while (show(watched, update)) {
                // An edge serves policies by UID, so only the resolver can tell of a namesake.
                PolicyUpdate next = update.generation() == null ? null : updates.take();
                while (next == null) {
                    ActorIdentity latest = latest(directory);
                    if (latest != null && !latest.equals(watched)) {
                        return latest;
                    }
                    next = updates.poll(SUCCESSOR_POLL.toMillis(), MILLISECONDS);
                }
                update = next;
            }
            return null;
        }
    }

    private boolean show(ActorIdentity watched, PolicyUpdate update) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        print(json ? Formats.updateJson(now, watched, update) : ActorText.update(now, watched, update));
        return !out().checkError();
    }

    private @Nullable ActorIdentity latest(Directory directory) {
        try {
            ActorDescription present = directory.describe(actor.name());
            return present.getUid().isEmpty() ? null : identityOf(present);
        } catch (CommandException resolverUnreachable) {
            // The watch itself needs only the edge, and the next poll asks again.
            return null;
        }
    }

    private ActorIdentity identityOf(ActorDescription present) {
        return new ActorIdentity(actor.name(), new Uid(present.getUid()));
    }
}
