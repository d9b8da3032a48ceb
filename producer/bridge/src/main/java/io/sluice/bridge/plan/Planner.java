package io.sluice.bridge.plan;

import static io.sluice.events.DocumentChange.DEFAULT_NAME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.bridge.plan.Protos.ActorContent;
import io.sluice.bridge.plan.Protos.PolicyContent;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Works out the one mutation that takes a name from what is served to what the database says.
 *
 * <p>Every plan keeps this true: a live Actor that the bridge owns is the one that the database had after the last
 * change. So whatever a change leaves unsaid, such as whose policy it is, can be taken from what is served.
 *
 * <p>The database is right even when it has gone back in time, so versions and creation times are raised until the
 * mutation wins. Planning a change against its own outcome yields nothing.
 */
public final class Planner {
    private final ActorName name;
    private final Change change;
    private final Served served;
    private final Provenance provenance;
    private final List<String> faults = new ArrayList<>(0);

    private Planner(ActorName name, Change change, Served served, Provenance provenance) {
        this.name = name;
        this.change = change;
        this.served = served;
        this.provenance = provenance;
    }

    public static Plan plan(ActorName name, Change change, Served served, String source, Instant now) {
        Instant made = Comparators.max(now, served.doubtTime().plusMillis(1));
        return new Planner(name, change, served, new Provenance(source, "", made)).plan();
    }

    private Plan plan() {
        if (!change.actorStated()) {
            return isPreviousActor() ? state(served, lifecycle(served, served.lifecycle())) : nothing();
        }
        Row row = change.actor();
        if (row == null) {
            return delete();
        }
        Uid uid = actorUid(row);
        if (uid == null) {
            // Whoever is served in its place is gone from the database, and must not get this Actor's policy.
            return served.owned() ? delete() : nothing();
        }
        ActorContent content = actorContent(row, uid);
        Served subject = served;
        if (!uid.equals(served.uid())) {
            subject = served.successor(uid, after(served.createdAt(), content.createdAt()));
        }
        return state(subject, lifecycle(subject, new Lifecycle(row.version(), content.state(), content.worker())));
    }

    private boolean isPreviousActor() {
        return served.isLive() && served.owned();
    }

    /** Returns null if the row's Actor can never be served. */
    private @Nullable Uid actorUid(Row row) {
        try {
            Uid uid = new Uid(row.uid());
            if (!served.hasBuried(uid)) {
                return uid;
            }
            faults.add("UID " + uid + " was deleted or replaced, which is final; delete the Actor and create it again");
        } catch (InvalidInputException e) {
            faults.add("the Actor grants nothing: " + e.getMessage());
        }
        return null;
    }

    private ActorContent actorContent(Row row, Uid uid) {
        if (row.proto() == null) {
            Lifecycle before = served.lifecycle();
            return isPreviousActor() || uid.equals(served.uid())
                    ? new ActorContent(served.createdAt(), before.state(), before.worker(), null)
                    : new ActorContent(Instant.EPOCH, ActorState.SUSPENDED, null, null);
        }
        ActorContent content = Protos.actor(row.proto());
        if (content.fault() != null) {
            faults.add("the Actor at version " + row.version() + " counts as suspended: " + content.fault());
        }
        return content;
    }

    /** The lifecycle to state, or null if the served one stands. Stating it also takes an Actor from another source. */
    private static @Nullable Lifecycle lifecycle(Served subject, Lifecycle wanted) {
        Lifecycle stored = subject.lifecycle();
        boolean stands = stored.version() >= Math.max(1, wanted.version())
                && stored.state() == wanted.state()
                && Objects.equals(stored.worker(), wanted.worker())
                && subject.owned()
                && !subject.spoiled();
        return stands
                ? null
                : new Lifecycle(above(stored.version(), wanted.version()), wanted.state(), wanted.worker());
    }

    private Plan state(Served subject, @Nullable Lifecycle lifecycle) {
        List<DocumentChange> documents = new ArrayList<>(1);
        DocumentChange policy = policy(subject);
        if (policy != null) {
            documents.add(policy);
        }
        for (DocumentChange other : subject.documents()) {
            // Substrate has one policy for each Actor, so any other document grants what the database does not.
            if (!other.deleted() && !other.name().equals(DEFAULT_NAME)) {
                documents.add(deletion(other));
            }
        }
        return lifecycle == null && documents.isEmpty() ? nothing() : publish(subject, lifecycle, documents);
    }

    /** The change to the policy's document, or null if the served one stands. */
    private @Nullable DocumentChange policy(Served subject) {
        DocumentChange stored = subject.policy();
        DocumentChange wanted = wantedPolicy(subject);
        if (wanted == null) {
            return stored == null || stored.deleted() ? null : deletion(stored);
        }
        if (stored == null) {
            return wanted;
        }
        if (stored.deleted() || !standsFor(stored.uid(), wanted.uid())) {
            // A deleted UID cannot come back, but unlike an Actor's, a document's is in no certificate.
            Uid uid = wanted.uid().equals(stored.uid()) ? alias(wanted.uid().value()) : wanted.uid();
            Instant createdAt = after(stored.createdAt(), wanted.createdAt());
            return DocumentChange.put(DEFAULT_NAME, uid, createdAt, wanted.version(), wanted.rules());
        }
        if (stored.version() >= wanted.version() && stored.rules().equals(wanted.rules()) && !subject.spoiled()) {
            return null;
        }
        long version = above(stored.version(), wanted.version());
        return DocumentChange.put(DEFAULT_NAME, stored.uid(), stored.createdAt(), version, wanted.rules());
    }

    private @Nullable DocumentChange wantedPolicy(Served subject) {
        DocumentChange before = served.policy();
        boolean ofThisRow = isPreviousActor() || Objects.equals(subject.uid(), served.uid());
        DocumentChange unchanged = before != null && !before.deleted() && ofThisRow ? before : null;
        Row row = change.policy();
        if (row == null) {
            return change.policyStated() ? null : unchanged;
        }
        PolicyContent content;
        if (row.proto() != null) {
            content = Protos.policy(row.proto());
        } else {
            content = new PolicyContent(Instant.EPOCH, unchanged == null ? List.of() : unchanged.rules(), null);
        }
        if (content.fault() != null) {
            faults.add("the policy at version " + row.version() + " grants nothing: " + content.fault());
        }
        return DocumentChange.put(
                DEFAULT_NAME, documentUid(row), content.createdAt(), Math.max(1, row.version()), content.rules());
    }

    private Plan delete() {
        if (!served.isLive()) {
            return nothing();
        }
        Lifecycle deleted = new Lifecycle(above(served.lifecycle().version(), 1), ActorState.DELETED, null);
        return publish(served, deleted, List.of());
    }

    private Plan publish(Served subject, @Nullable Lifecycle lifecycle, List<DocumentChange> documents) {
        ActorIdentity actor = new ActorIdentity(name, requireNonNull(subject.uid()));
        return new Plan(
                new Mutation(actor, subject.createdAt(), lifecycle, documents, provenance),
                subject.after(lifecycle, documents),
                faults);
    }

    private Plan nothing() {
        return new Plan(null, served, faults);
    }

    private static DocumentChange deletion(DocumentChange document) {
        return DocumentChange.delete(document.name(), document.uid(), document.createdAt(), document.version());
    }

    private static Uid documentUid(Row row) {
        try {
            return new Uid(row.uid());
        } catch (InvalidInputException e) {
            return alias(row.uid());
        }
    }

    private static boolean standsFor(Uid document, Uid row) {
        return document.equals(row) || document.equals(alias(row.value()));
    }

    private static Uid alias(String uid) {
        return new Uid(UUID.nameUUIDFromBytes(uid.getBytes(UTF_8)).toString());
    }

    /** At the highest version there is, the later record wins. */
    private static long above(long stored, long wanted) {
        return stored == Long.MAX_VALUE ? stored : Math.max(stored + 1, wanted);
    }

    private static Instant after(Instant predecessor, Instant wanted) {
        return Comparators.max(wanted, predecessor.plus(1, ChronoUnit.MICROS));
    }
}
