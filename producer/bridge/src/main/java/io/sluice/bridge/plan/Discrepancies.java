package io.sluice.bridge.plan;

import static io.sluice.api.InvalidInputException.quote;

import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Worker;
import java.util.ArrayList;
import java.util.List;

/**
 * Says in words what a plan would mend. Each line holds the UIDs and versions of both sides, so it reads the same twice
 * only if neither side has moved.
 */
public final class Discrepancies {
    private Discrepancies() {}

    public static List<String> of(Change rows, Served served, Plan plan) {
        List<String> lines = new ArrayList<>(plan.faults());
        Mutation mutation = plan.mutation();
        if (mutation == null) {
            return lines;
        }
        Lifecycle lifecycle = mutation.lifecycle();
        if (lifecycle != null) {
            Row row = rows.actor();
            String wanted = row == null ? "no Actor" : actor(row);
            lines.add("the database has " + wanted + ", but Sluice serves " + actor(served));
        }
        if (mutation.actor().uid().equals(served.uid())) {
            mutation.documents().forEach(document -> lines.add(document(document, rows, served)));
        }
        return lines;
    }

    private static String actor(Row row) {
        String identity = quote(row.uid()) + " at version " + row.version();
        if (row.proto() == null) {
            return identity;
        }
        Protos.ActorContent content = Protos.actor(row.proto());
        return identity + state(new Lifecycle(row.version(), content.state(), content.worker()));
    }

    private static String actor(Served served) {
        if (!served.isLive()) {
            return "none";
        }
        return quote(String.valueOf(served.uid())) + " at version "
                + served.lifecycle().version() + state(served.lifecycle())
                + (served.owned() ? "" : " from another source")
                + (served.spoiled() ? ", which grants nothing after a rejected record" : "");
    }

    private static String state(Lifecycle lifecycle) {
        Worker worker = lifecycle.worker();
        return " (" + lifecycle.state() + (worker == null ? "" : " on " + worker.address()) + ")";
    }

    private static String document(DocumentChange mend, Change rows, Served served) {
        if (!mend.name().equals(DocumentChange.DEFAULT_NAME)) {
            return "Sluice serves the document " + mend.name() + ", which is not from the database";
        }
        Row row = rows.policy();
        DocumentChange stored = served.policy();
        String wanted = row == null ? "no policy" : "policy " + quote(row.uid()) + " at version " + row.version();
        String found = stored == null || stored.deleted()
                ? "none"
                : quote(stored.uid().value()) + " at version " + stored.version()
                        + (mend.deleted() || stored.rules().equals(mend.rules()) ? "" : " with other rules");
        return "the database has " + wanted + ", but Sluice serves " + found;
    }
}
