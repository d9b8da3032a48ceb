package io.sluice.cli.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Lists;
import com.google.common.net.HostAndPort;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.CommandException;
import io.sluice.cli.flags.ClientFlags;
import io.sluice.cli.input.Intent;
import io.sluice.events.Mutation;
import io.sluice.events.Mutations;
import io.sluice.events.Provenance;
import io.sluice.pep.client.EdgeReader;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ListActorsRequest;
import io.sluice.publisher.Publisher;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Takes intents all the way: reads the Actors' present state, plans and checks every mutation, publishes them, and
 * waits until an edge serves them. Only writing commands load this class, and with it Kafka's.
 */
final class Delivery {
    private static final String SOURCE = "cli";

    /** The timeout applies to each batch, so that a large apply fails for standing still and not for being large. */
    private static final int BATCH = 2_000;

    /** With more Actors than this, one listing of the rejected ones costs less than asking about each. */
    private static final int MAX_CHECKED_SINGLY = 1000;

    private final KafkaSettings kafka;
    private final HostAndPort resolver;
    private final List<HostAndPort> edges;
    private final GrpcTransport transport;
    private final Duration timeout;
    private final boolean waits;
    private final PrintWriter warnings;

    /** Reads all flags at once, so that a missing one is found before anything is published. */
    Delivery(ClientFlags flags, Duration timeout, boolean waits, PrintWriter warnings) {
        this.resolver = flags.resolver();
        this.kafka = flags.kafka();
        this.edges = waits ? flags.edges() : List.of();
        this.transport = flags.transport();
        this.timeout = timeout;
        this.waits = waits;
        this.warnings = warnings;
    }

    /** Returns the mutations that it published. An intent that is true already needs none. */
    List<Mutation> deliver(List<Intent> intents) {
        Set<ActorName> actors = intents.stream().map(Intent::actor).collect(toCollection(LinkedHashSet::new));
        // The resolver may not have reached an earlier command that did not wait. Planning from older state would
        // reuse its versions.
        LogEnd start = LogEnd.read(kafka, timeout);
        try (Directory directory = new Directory(resolver, transport, timeout)) {
            List<Mutation> mutations = plan(
                    intents,
                    directory.describeAll(actors, actor -> start.of(actor).offset()));
            List<LogPosition> published = mutations.isEmpty() ? List.of() : publish(mutations);
            if (waits) {
                // What was true already may be that earlier command's work, which no edge need serve yet.
                List<LogPosition> positions = new ArrayList<>();
                actors.stream().map(start::of).distinct().forEach(positions::add);
                positions.addAll(published);
                awaitEdge(positions, !published.isEmpty());
                reportRejections(findRejected(directory, actors, positions, start), start);
            }
            return mutations;
        }
    }

    private static List<Mutation> plan(List<Intent> intents, Map<ActorName, ActorDescription> present) {
        Provenance provenance = new Provenance(SOURCE, System.getProperty("user.name", ""), Instant.now());
        Map<ActorName, ActorPlan> plans = new HashMap<>();
        present.forEach((name, actor) -> plans.put(name, new ActorPlan(name, actor)));
        List<Mutation> mutations = new ArrayList<>();
        for (Intent intent : intents) {
            try {
                Mutation mutation = requireNonNull(plans.get(intent.actor())).next(intent, provenance);
                if (mutation != null) {
                    Mutations.validate(mutation);
                    Mutations.validateSize(mutation);
                    mutations.add(mutation);
                }
            } catch (InvalidInputException e) {
                throw intent.place().isEmpty() ? e : CommandException.badInput(intent.place() + ": " + e.getMessage());
            }
        }
        return mutations;
    }

    /** Uses no transaction, because a long one would hide other people's revocations until it ended. */
    private List<LogPosition> publish(List<Mutation> mutations) {
        List<LogPosition> positions = new ArrayList<>(mutations.size());
        try (Publisher publisher = Publisher.open(kafka)) {
            for (List<Mutation> batch : Lists.partition(mutations, BATCH)) {
                List<CompletableFuture<LogPosition>> sent = new ArrayList<>(batch.size());
                for (Mutation mutation : batch) {
                    CompletableFuture<LogPosition> position = publisher.publish(mutation);
                    sent.add(position);
                    // A send can block for a long time before it fails, and so would each one after it.
                    if (position.isCompletedExceptionally()) {
                        break;
                    }
                }
                CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new))
                        .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
                sent.forEach(position -> positions.add(position.join()));
            }
        } catch (CompletionException e) {
            String cause = e.getCause() instanceof TimeoutException
                    ? "Kafka at " + kafka.bootstrapServers() + " did not answer within --timeout"
                    : requireNonNullElse(e.getCause(), e).getMessage();
            throw CommandException.unreachable(cause + "; some or all of the change may still take effect");
        }
        return positions;
    }

    private void awaitEdge(List<LogPosition> positions, boolean published) {
        try (EdgeReader edge = EdgeReader.connect(edges, transport)) {
            for (List<LogPosition> batch : Lists.partition(positions, BATCH)) {
                if (!edge.awaitPositions(furthest(batch).values(), timeout)) {
                    String outcome = published ? "the change is published" : "nothing needed changing";
                    String why = requireNonNullElse(edge.lastFailure(), "the resolver or the edge is behind");
                    throw CommandException.unreachable(
                            outcome + ", but no edge confirmed within --timeout that it is in force: " + why);
                }
            }
        }
    }

    /** An edge that serves a position has not thereby said that the resolver accepted what is there. */
    private static List<ActorDescription> findRejected(
            Directory directory, Set<ActorName> actors, List<LogPosition> positions, LogEnd start) {
        List<ActorDescription> rejected = new ArrayList<>();
        if (actors.size() <= MAX_CHECKED_SINGLY) {
            Map<Integer, LogPosition> reached = furthest(positions);
            rejected.addAll(directory
                    .describeAll(
                            actors,
                            actor -> requireNonNull(reached.get(start.of(actor).partition()))
                                    .offset())
                    .values());
        } else {
            directory.list(ListActorsRequest.newBuilder().setRejectedOnly(true).build(), rejected::add);
        }
        rejected.removeIf(actor ->
                !actor.hasRejection() || Directory.isDeleted(actor) || !actors.contains(Directory.nameOf(actor)));
        return rejected;
    }

    private void reportRejections(List<ActorDescription> rejected, LogEnd start) {
        int ours = 0;
        for (ActorDescription actor : rejected) {
            ActorName name = Directory.nameOf(actor);
            warnings.println("warning: " + name + " has no access: " + ActorText.rejection(actor.getRejection()));
            if (actor.getRejection().getOffset() >= start.of(name).offset()) {
                ours++;
            }
        }
        warnings.flush();
        if (ours > 0) {
            throw CommandException.no(
                    "the resolver rejected the change" + (ours == 1 ? "" : " to " + ours + " Actors"));
        }
    }

    private static Map<Integer, LogPosition> furthest(Collection<LogPosition> positions) {
        Map<Integer, LogPosition> byPartition = new HashMap<>();
        for (LogPosition position : positions) {
            byPartition.merge(position.partition(), position, (a, b) -> a.offset() >= b.offset() ? a : b);
        }
        return byPartition;
    }
}
