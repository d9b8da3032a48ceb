package io.sluice.cli.client;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import com.google.protobuf.util.Timestamps;
import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.CommandException;
import io.sluice.events.ActorState;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.AtespaceDescription;
import io.sluice.proto.directory.DescribeActorRequest;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.proto.directory.DescribeActorsRequest;
import io.sluice.proto.directory.DescribeActorsResponse;
import io.sluice.proto.directory.DescribeAtespaceRequest;
import io.sluice.proto.directory.DescribePastRequest;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.HistoryPage;
import io.sluice.proto.directory.ListActorsRequest;
import io.sluice.proto.directory.PastDescription;
import io.sluice.proto.directory.ReadHistoryRequest;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.tls.grpc.Reply;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;

/** A command's connection to the resolver's read API. An unknown name is described by the default instance. */
public final class Directory implements AutoCloseable {
    private final List<HostAndPort> resolvers;
    private final Duration timeout;
    private final ManagedChannel channel;

    /** Allows each call, or each page of a list, {@code timeout}. */
    public Directory(HostAndPort resolver, GrpcTransport transport, Duration timeout) {
        this(List.of(resolver), transport, timeout);
    }

    /** Likewise, from the first of {@code resolvers} that can be reached. */
    public Directory(List<HostAndPort> resolvers, GrpcTransport transport, Duration timeout) {
        this.resolvers = List.copyOf(resolvers);
        this.timeout = timeout;
        channel = transport.channelToAny(resolvers);
    }

    public static ActorName nameOf(ActorDescription actor) {
        return new ActorName(actor.getAtespace(), actor.getName());
    }

    public static boolean isDeleted(ActorDescription actor) {
        return actor.getLifecycle().getState().equals(ActorState.DELETED.name());
    }

    /** The rules of the document called {@code name}, unless there is none or it is deleted. */
    static Optional<List<EgressRule>> rulesOf(List<DocumentDescription> documents, String name) {
        return documents.stream()
                .filter(candidate -> candidate.getName().equals(name) && !candidate.getDeleted())
                .findAny()
                .map(DocumentDescription::getRulesList);
    }

    static CommandException noSuchActor(ActorName name) {
        return CommandException.no("there is no Actor " + name + "; `sluice actor create " + name + "` makes one");
    }

    static CommandException noSuchDocument(ActorName name, String document) {
        return CommandException.no("Actor " + name + " has no policy document named " + document);
    }

    public ActorDescription describe(ActorName name) {
        return read(name, 0).getActor();
    }

    /** Answers once the resolver has reached {@code minPosition} in the Actor's partition. */
    DescribeActorResponse read(ActorName name, long minPosition) {
        return await(request(name, minPosition));
    }

    /** Describes an Actor that is neither unknown nor deleted. */
    ActorDescription require(ActorName name) {
        return require(name, describe(name));
    }

    static ActorDescription require(ActorName name, ActorDescription actor) {
        if (isAbsent(actor)) {
            throw noSuchActor(name);
        }
        if (actor.getUid().isEmpty()) {
            throw CommandException.no(
                    "nothing is known of " + name + " but that " + ActorText.rejection(actor.getRejection()));
        }
        return actor;
    }

    /**
     * Describes up to 10,000 Actors, each once the resolver has reached its partition's {@code position}. The answers
     * are fit to plan from: they have the documents' rules and the declared sources, but may lack all that is derived.
     */
    Map<ActorName, DescribeActorResponse> readAll(List<ActorName> names, Function<ActorName, LogPosition> position) {
        // Only a call for one Actor names its partition's sources, so each partition's first gets such a call.
        Map<Integer, Future<DescribeActorResponse>> firsts = new HashMap<>();
        Map<ActorName, Future<DescribeActorResponse>> alone = new HashMap<>();
        DescribeActorsRequest.Builder rest = DescribeActorsRequest.newBuilder();
        for (ActorName name : names) {
            LogPosition least = position.apply(name);
            if (firsts.containsKey(least.partition())) {
                rest.addNames(name.toString()).putMinPositions(least.partition(), least.offset());
            } else {
                alone.put(name, firsts.computeIfAbsent(least.partition(), partition -> request(name, least.offset())));
            }
        }
        Map<ActorName, DescribeActorResponse> described = new HashMap<>(Maps.transformValues(alone, this::await));
        if (rest.getNamesCount() > 0) {
            offer(ActorDirectoryGrpc.newBlockingV2Stub(channel).describeActors(rest.build()), actor -> {
                DescribeActorResponse first = await(requireNonNull(firsts.get(actor.getPartition())));
                described.put(nameOf(actor), first.toBuilder().setActor(actor).build());
                return true;
            });
        }
        return described;
    }

    AtespaceDescription describe(String atespace) {
        return describe(
                DescribeAtespaceRequest.newBuilder().setAtespace(atespace).build());
    }

    /** Has the resolver read every Actor of the atespace. */
    long countRunning(String atespace) {
        return describe(DescribeAtespaceRequest.newBuilder()
                        .setAtespace(atespace)
                        .setCountRunning(true)
                        .build())
                .getRunningActors();
    }

    AtespaceDescription describe(DescribeAtespaceRequest request) {
        return await(ActorDirectoryGrpc.newFutureStub(channel)
                .withDeadline(deadline())
                .describeAtespace(request));
    }

    public HistoryPage history(ReadHistoryRequest request) {
        return await(ActorDirectoryGrpc.newFutureStub(channel)
                .withDeadline(deadline())
                .readHistory(request));
    }

    /** Describes an Actor that was neither unknown nor deleted at {@code time}, or else whose name was blocked. */
    ActorDescription requireAt(ActorName name, Instant time) {
        ActorDescription actor = past(name.atespace(), name.name(), time).getActor();
        if (actor.hasBlock()) {
            return actor;
        }
        if (isAbsent(actor)) {
            throw CommandException.no(
                    "there was no Actor " + name + " at " + time + "; see `sluice history " + name + "`");
        }
        return require(name, actor);
    }

    AtespaceDescription describeAt(String atespace, Instant time) {
        return past(atespace, "", time).getAtespace();
    }

    /**
     * What {@code form} makes of each Actor, sorted by name. That is worked out while the resolver reads on. Returns
     * only once all have arrived, so that part of a list never passes for the whole.
     */
    <T> List<T> list(ListActorsRequest request, Function<ActorDescription, T> form) {
        record Listed<T>(String order, T form) {}
        List<Listed<T>> actors = new ArrayList<>();
        // A space sorts before any character of a name.
        scan(
                request,
                actor -> actors.add(new Listed<>(actor.getAtespace() + " " + actor.getName(), form.apply(actor))));
        actors.sort((one, other) -> one.order().compareTo(other.order()));
        return Lists.transform(actors, Listed::form);
    }

    /** Likewise, as {@link ActorJson} has them. */
    List<byte[]> listJson(ListActorsRequest request) {
        List<byte[]> actors = new ArrayList<>();
        offerPages(EncodedPages.list(channel, request), page -> {
            actors.addAll(ActorJson.ofPage(page));
            return true;
        });
        actors.sort(Arrays::compare);
        return actors;
    }

    /** Offers Actors in the resolver's order until {@code taker} declines one. Returns whether it took them all. */
    public boolean scan(ListActorsRequest request, Predicate<ActorDescription> taker) {
        return offer(ActorDirectoryGrpc.newBlockingV2Stub(channel).listActorPages(request), taker);
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    private boolean offer(BlockingClientCall<?, DescribeActorsResponse> pages, Predicate<ActorDescription> taker) {
        return offerPages(pages, page -> page.getActorsList().stream().allMatch(taker));
    }

    /** The timeout applies to each page, so that a long answer fails for standing still and not for being long. */
    private <P> boolean offerPages(BlockingClientCall<?, P> pages, Predicate<P> taker) {
        try {
            while (true) {
                P page = pages.read(timeout.toMillis(), TimeUnit.MILLISECONDS);
                if (page == null || !taker.test(page)) {
                    return page == null;
                }
            }
        } catch (StatusException e) {
            throw unreachable(e.getStatus());
        } catch (TimeoutException e) {
            throw unreachable(Status.DEADLINE_EXCEEDED);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw unreachable(Status.CANCELLED);
        } finally {
            pages.cancel("no more pages are wanted", null);
        }
    }

    private Future<DescribeActorResponse> request(ActorName name, long minPosition) {
        return ActorDirectoryGrpc.newFutureStub(channel)
                .withDeadline(deadline())
                .describeActor(DescribeActorRequest.newBuilder()
                        .setAtespace(name.atespace())
                        .setName(name.name())
                        .setMinPosition(minPosition)
                        .build());
    }

    private static boolean isAbsent(ActorDescription actor) {
        return isDeleted(actor) || (actor.getUid().isEmpty() && !actor.hasRejection());
    }

    private PastDescription past(String atespace, String name, Instant time) {
        return await(ActorDirectoryGrpc.newFutureStub(channel)
                .withDeadline(deadline())
                .describePast(DescribePastRequest.newBuilder()
                        .setAtespace(atespace)
                        .setName(name)
                        .setTime(Timestamps.fromMillis(time.toEpochMilli()))
                        .build()));
    }

    private Deadline deadline() {
        return Deadline.after(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }

    private <R> R await(Future<R> response) {
        try {
            return requireNonNull(Futures.getUnchecked(response));
        } catch (UncheckedExecutionException e) {
            Status status = Status.fromThrowable(e);
            throw status.getCode() == Status.Code.OUT_OF_RANGE
                    ? CommandException.no(String.valueOf(status.getDescription()))
                    : unreachable(status);
        }
    }

    private CommandException unreachable(Status status) {
        // The console keeps its connection, and after a long outage gRPC would wait up to two minutes to try again.
        channel.resetConnectBackoff();
        String reason = status.getCode() == Status.Code.DEADLINE_EXCEEDED
                ? "no complete answer within --timeout"
                : Reply.describe(status).lines().findFirst().orElseThrow();
        return CommandException.unreachable(
                "cannot read from the resolver at " + Joiner.on(" or ").join(resolvers) + ": " + reason);
    }
}
