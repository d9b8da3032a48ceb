package io.sluice.cli.client;

import static io.sluice.cli.client.Times.after;
import static io.sluice.cli.client.Times.instant;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.cli.CommandException;
import io.sluice.cli.input.Intent;
import io.sluice.cli.input.Intent.Presence;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.Worker;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.LifecycleDescription;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns intents for one Actor name into mutations, filling in UIDs, creation times and versions. It starts from what
 * the resolver knows and takes in each mutation that it makes, so one intent can follow another unpublished.
 *
 * <p>A part that is already as intended is left out, because a document's new version would cut the Actor's tunnels. A
 * part that a rejected record spoiled is never as intended: only a higher version mends it.
 */
final class ActorPlan {
    private final ActorName name;
    private final Set<String> deadUids;
    private final DocumentPlan documents;
    private boolean intendedLifecycle;
    private final Instant doubtTime;
    private @Nullable Uid uid;
    private Instant createdAt;
    private long version;

    /** Null when no lifecycle has arrived, or the latest is spoiled. */
    private @Nullable ActorState state;

    /** Null unless the Actor is running. */
    private @Nullable Worker worker;

    /** Takes the default instance as {@code present} when the name is unknown. */
    ActorPlan(ActorName name, ActorDescription present) {
        this.name = name;
        deadUids = new HashSet<>(present.getDeadUidsList());
        documents = new DocumentPlan(name.toString(), present.getDocumentsList(), present.getRejection());
        doubtTime = instant(present.getDoubtTime());
        uid = present.getUid().isEmpty() ? null : new Uid(present.getUid());
        createdAt = instant(present.getCreateTime());

        LifecycleDescription lifecycle = present.getLifecycle();
        version = lifecycle.getVersion();
        ActorState stated = lifecycle.getState().isEmpty() ? null : ActorState.valueOf(lifecycle.getState());
        state = present.getRejection().getLifecycleSpoiled() && stated != ActorState.DELETED ? null : stated;
        if (stated != null
                && stated.isRunning()
                && !lifecycle.getWorkerAddress().isEmpty()) {
            worker = new Worker(lifecycle.getWorkerAddress(), lifecycle.getWorkerSpiffeId());
        }
    }

    /** The mutation that makes {@code intent} true, or null if it is true already. */
    @Nullable
    Mutation next(Intent intent, Provenance provenance) {
        if (intent.state() == ActorState.DELETED && isGone(intent)) {
            return null;
        }
        Instant now = provenance.time().truncatedTo(ChronoUnit.MICROS);
        Uid live = liveUid();
        ActorState wanted = intent.state();
        if (live == null) {
            live = create(intent, now);
            wanted = Objects.requireNonNullElse(wanted, ActorState.SUSPENDED);
        } else {
            requireSameActor(intent, live);
            if (intent.presence() == Presence.MUST_BE_NEW && version == 0) {
                // Its documents arrived first.
                wanted = ActorState.SUSPENDED;
            }
        }
        intendedLifecycle |= wanted != null;
        Lifecycle lifecycle = wanted == null ? null : enter(wanted, workerAt(intent.worker()));
        return mutation(live, lifecycle, changeDocuments(intent, now), provenance);
    }

    /**
     * The mutation that makes a live Actor run on {@code host}, or null if none is needed. One that runs on another
     * worker stays there, because a move would cut its tunnels.
     */
    @Nullable
    Mutation wake(Worker host, Provenance provenance) {
        Uid live = liveUid();
        if (live == null) {
            throw Directory.noSuchActor(name);
        }
        Worker placed = worker == null || worker.address().equals(host.address()) ? host : worker;
        return mutation(live, enter(ActorState.RUNNING, placed), List.of(), provenance);
    }

    private @Nullable Mutation mutation(
            Uid live, @Nullable Lifecycle lifecycle, List<DocumentChange> changes, Provenance provenance) {
        if (lifecycle == null && changes.isEmpty()) {
            return null;
        }
        return new Mutation(
                new ActorIdentity(name, live), createdAt, lifecycle, changes, Times.madeAfter(doubtTime, provenance));
    }

    /** Whether what the intents asked for is so in {@code present}. Another writer's change may have won instead. */
    boolean holdsIn(ActorDescription present) {
        ActorPlan actual = new ActorPlan(name, present);
        if (!Objects.equals(liveUid(), actual.liveUid())) {
            return false;
        }
        return liveUid() == null
                || ((!intendedLifecycle || (state == actual.state && Objects.equals(worker, actual.worker)))
                        && documents.holdsIn(actual.documents));
    }

    private @Nullable Uid liveUid() {
        return state == ActorState.DELETED ? null : uid;
    }

    private boolean isGone(Intent intent) {
        Uid named = intent.uid();
        if (named != null && deadUids.contains(named.value())) {
            return true;
        }
        return state == ActorState.DELETED || (uid == null && intent.presence() != Presence.MUST_EXIST);
    }

    private Uid create(Intent intent, Instant now) {
        if (intent.presence() == Presence.MUST_EXIST) {
            throw Directory.noSuchActor(name);
        }
        if (uid != null) {
            deadUids.add(uid.value());
        }
        Uid fresh = Objects.requireNonNullElseGet(intent.uid(), Uid::random);
        if (deadUids.contains(fresh.value())) {
            throw refusal(intent, "UID " + fresh + " belonged to an earlier " + name + ", and cannot be used again");
        }
        uid = fresh;
        createdAt = after(createdAt, now);
        version = 0;
        state = null;
        worker = null;
        documents.clear();
        return fresh;
    }

    private void requireSameActor(Intent intent, Uid live) {
        boolean another = intent.uid() == null ? intent.presence() == Presence.MUST_BE_NEW : !live.equals(intent.uid());
        if (another) {
            throw refusal(intent, "Actor " + name + " already exists, with UID " + live + "; delete it first");
        }
    }

    private @Nullable Lifecycle enter(ActorState wanted, @Nullable Worker host) {
        Worker placed = wanted.isRunning() ? host : null;
        if (wanted == state && Objects.equals(placed, worker)) {
            return null;
        }
        state = wanted;
        worker = placed;
        return new Lifecycle(++version, wanted, placed);
    }

    /** A running Actor keeps its worker, and what is known of that worker, unless it is given another. */
    private @Nullable Worker workerAt(@Nullable String address) {
        if (address == null || (worker != null && worker.address().equals(address))) {
            return worker;
        }
        return new Worker(address, "");
    }

    private List<DocumentChange> changeDocuments(Intent intent, Instant now) {
        for (String document : intent.delete()) {
            if (intent.presence() == Presence.MUST_EXIST && !documents.knows(document)) {
                throw Directory.noSuchDocument(name, document);
            }
        }
        return documents.change(intent.put(), intent.delete(), now);
    }

    private static CommandException refusal(Intent intent, String reason) {
        return CommandException.no(intent.place().isEmpty() ? reason : intent.place() + ": " + reason);
    }
}
