package io.sluice.cli.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Iterables;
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
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.publisher.Publisher;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.Block;
import io.sluice.topics.KafkaSettings;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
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
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Takes intents all the way: reads the Actors' present state, plans and checks every mutation, publishes them, and
 * waits until an edge serves them. Only writing commands load this class, and with it Kafka's.
 */
final class Delivery {
    private static final String SOURCE = "cli";

    /** The timeout applies to each batch, so that a large apply fails for standing still and not for being large. */
    private static final int BATCH = 2_000;

    private final KafkaSettings kafka;
    private final List<HostAndPort> resolvers;
    private final List<HostAndPort> edges;
    private final GrpcTransport transport;
    private final Duration timeout;
    private final boolean waits;
    private final PrintWriter warnings;
    private final Progress progress;

    /** Reads all flags at once, so that a missing one is found before anything is published. */
    Delivery(ClientFlags flags, Duration timeout, boolean waits, PrintWriter warnings) {
        this.resolvers = flags.resolvers();
        this.kafka = flags.kafka();
        this.edges = waits ? flags.edges() : List.of();
        this.transport = flags.transport();
        this.timeout = timeout;
        this.waits = waits;
        this.warnings = warnings;
        progress = new Progress(warnings, InstantSource.system());
    }

    /** Returns the mutations that it published. An intent that is true already needs none. */
    List<Mutation> deliver(List<Intent> intents) {
        Set<ActorName> actors = intents.stream().map(Intent::actor).collect(toCollection(LinkedHashSet::new));
        // The resolver may not have reached an earlier command that did not wait. Planning from older state would
        // reuse its versions.
        LogEnd start = LogEnd.read(kafka);
        try (Directory directory = new Directory(resolvers, transport, timeout)) {
            Map<ActorName, DescribeActorResponse> before = readAll("Reading Actors", directory, actors, start::of);
            Map<ActorName, ActorPlan> plans = new HashMap<>();
            before.forEach((name, present) -> plans.put(name, new ActorPlan(name, present.getActor())));
            List<Mutation> mutations = plan(intents, before, plans);
            List<LogPosition> published = mutations.isEmpty() ? List.of() : publish(mutations, Publisher::publish);
            if (waits) {
                // What was true already may be that earlier command's work, which no edge need serve yet.
                List<LogPosition> positions = new ArrayList<>();
                actors.stream().map(start::of).distinct().forEach(positions::add);
                positions.addAll(published);
                awaitEdge(positions, !published.isEmpty());
                Map<Integer, LogPosition> reached = furthest(positions);
                Function<ActorName, LogPosition> after =
                        actor -> requireNonNull(reached.get(start.of(actor).partition()));
                confirm(plans, readAll("Confirming", directory, actors, after), start);
            }
            return mutations;
        }
    }

    /**
     * Publishes before it reads anything, so that in an emergency only Kafka has to be up. Returns false if the name is
     * known to have been in that state already.
     */
    boolean deliver(Block block) {
        ActorName name = block.actor();
        LogPosition position = publish(List.of(block), Publisher::publish).getFirst();
        if (!waits) {
            return true;
        }
        String what = "the " + (block.blocked() ? "block" : "unblock") + " of " + name;
        ActorDescription present;
        try (Directory directory = new Directory(resolvers, transport, timeout)) {
            present = directory.read(name, position.offset()).getActor();
        } catch (CommandException e) {
            throw CommandException.unreachable(what
                    + " is published and takes effect once a resolver reads it, but is unconfirmed: " + e.getMessage());
        }
        if (present.hasBlock() != block.blocked()) {
            throw CommandException.no(what + " is not in force: the opposite came at the same time,"
                    + " or the resolver is of a release without blocks");
        }
        awaitEdge(List.of(position), true);
        if (block.blocked() && (present.getUid().isEmpty() || Directory.isDeleted(present))) {
            warnings.println("warning: there is no Actor " + name + "; the block will hold for any that is created");
            warnings.flush();
        }
        // Nothing describes a name that has just lost its block and has no Actor.
        return present.getName().isEmpty() || present.getPosition() >= position.offset();
    }

    static String author() {
        return System.getProperty("user.name", "");
    }

    static Provenance madeNow() {
        return new Provenance(SOURCE, author(), Instant.now());
    }

    static CommandException unconfirmed(boolean published, String why) {
        return CommandException.unreachable((published ? "the change is published" : "nothing needed changing")
                + ", but no edge confirmed within --timeout that it is in force: " + why);
    }

    static CommandException superseded(String subject) {
        return CommandException.no("another change to " + subject + " came at the same time, and is the one in force");
    }

    static List<Mutation> plan(
            List<Intent> intents, Map<ActorName, DescribeActorResponse> before, Map<ActorName, ActorPlan> plans) {
        Provenance provenance = madeNow();
        List<Mutation> mutations = new ArrayList<>();
        for (Intent intent : intents) {
            try {
                Ownership.requireUnowned(intent, requireNonNull(before.get(intent.actor())));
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
    <T, P> List<P> publish(List<T> changes, BiFunction<Publisher, T, CompletableFuture<P>> send) {
        List<P> positions = new ArrayList<>(changes.size());
        try (Publisher publisher = Publisher.open(kafka)) {
            for (List<T> batch : Lists.partition(changes, BATCH)) {
                List<CompletableFuture<P>> sent = new ArrayList<>(batch.size());
                for (T change : batch) {
                    CompletableFuture<P> position = send.apply(publisher, change);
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
                progress.report("Publishing", positions.size(), changes.size());
            }
        } catch (CompletionException e) {
            String cause = e.getCause() instanceof TimeoutException
                    ? "Kafka at " + kafka.bootstrapServers() + " did not answer within --timeout"
                    : requireNonNullElse(e.getCause(), e).getMessage();
            throw CommandException.unreachable(cause + "; some or all of the change may still take effect");
        }
        return positions;
    }

    void awaitEdge(List<LogPosition> positions, boolean published) {
        try (EdgeReader edge = EdgeReader.connect(edges, transport)) {
            int served = 0;
            for (List<LogPosition> batch : Lists.partition(positions, BATCH)) {
                if (!edge.awaitPositions(furthest(batch).values(), timeout)) {
                    throw unconfirmed(
                            published, requireNonNullElse(edge.lastFailure(), "the resolver or the edge is behind"));
                }
                served += batch.size();
                progress.report("Waiting for an edge", served, positions.size());
            }
        }
    }

    private Map<ActorName, DescribeActorResponse> readAll(
            String step, Directory directory, Set<ActorName> actors, Function<ActorName, LogPosition> position) {
        Map<ActorName, DescribeActorResponse> described = new HashMap<>();
        for (List<ActorName> batch : Iterables.partition(actors, BATCH)) {
            described.putAll(directory.readAll(batch, position));
            progress.report(step, described.size(), actors.size());
        }
        return described;
    }

    /** An edge that serves a position has not thereby said that what is there was accepted, or that it won. */
    private void confirm(Map<ActorName, ActorPlan> plans, Map<ActorName, DescribeActorResponse> present, LogEnd start) {
        List<ActorName> rejected = new ArrayList<>();
        List<ActorName> superseded = new ArrayList<>();
        present.forEach((name, response) -> {
            ActorDescription actor = response.getActor();
            if (actor.hasRejection() && !Directory.isDeleted(actor)) {
                warnings.println("warning: " + name + " has no access: " + ActorText.rejection(actor.getRejection()));
                if (actor.getRejection().getOffset() >= start.of(name).offset()) {
                    rejected.add(name);
                }
            }
            if (actor.hasBlock() && !Directory.isDeleted(actor)) {
                warnings.println("warning: " + name + " has no access until `sluice unblock " + name + "`");
            }
            if (!requireNonNull(plans.get(name)).holdsIn(actor)) {
                superseded.add(name);
            }
        });
        warnings.flush();
        if (!rejected.isEmpty()) {
            throw CommandException.no("the resolver rejected the change to " + some(rejected));
        }
        if (!superseded.isEmpty()) {
            throw superseded(some(superseded));
        }
    }

    private static String some(List<ActorName> actors) {
        return actors.getFirst() + (actors.size() == 1 ? "" : " and " + (actors.size() - 1) + " more");
    }

    private static Map<Integer, LogPosition> furthest(Collection<LogPosition> positions) {
        Map<Integer, LogPosition> byPartition = new HashMap<>();
        for (LogPosition position : positions) {
            byPartition.merge(position.partition(), position, (a, b) -> a.offset() >= b.offset() ? a : b);
        }
        return byPartition;
    }
}
