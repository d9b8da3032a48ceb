package io.sluice.bridge;

import static java.util.Objects.requireNonNull;

import io.sluice.api.name.ActorName;
import io.sluice.bridge.plan.Change;
import io.sluice.bridge.plan.Plan;
import io.sluice.bridge.plan.Planner;
import io.sluice.bridge.plan.Row;
import io.sluice.bridge.plan.Served;
import io.sluice.bridge.postgres.Database;
import io.sluice.bridge.postgres.Tables;
import io.sluice.events.Mutation;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans many names at once, against what the resolver holds at given positions of the log. */
record Reconciler(String source, Database database, Directory directory, BridgeMetrics metrics) {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

    /** The mutations for a page of a snapshot. A name without rows is left to the source that owns it. */
    List<Mutation> ofRows(Map<ActorName, Change> page, Map<Integer, Long> positions) {
        Map<ActorName, Served> served = directory.read(page.keySet(), positions);
        List<Mutation> mutations = new ArrayList<>();
        page.forEach((name, rows) -> {
            if (rows.actor() != null || requireNonNull(served.get(name)).owned()) {
                plan(name, rows, served, mutations);
            }
        });
        return mutations;
    }

    /** The mutations for successive transactions: at most one for each name in each. */
    List<Mutation> ofTransactions(List<Map<ActorName, Change>> transactions, Map<Integer, Long> positions)
            throws SQLException {
        Set<ActorName> names = new HashSet<>();
        transactions.forEach(changes -> names.addAll(changes.keySet()));
        Map<ActorName, Served> served = directory.read(names, positions);
        List<Mutation> mutations = new ArrayList<>();
        for (Map<ActorName, Change> changes : transactions) {
            recognize(changes, served);
            changes.forEach((name, change) -> plan(name, change, served, mutations));
        }
        return mutations;
    }

    private void plan(ActorName name, Change change, Map<ActorName, Served> served, List<Mutation> mutations) {
        Plan plan = Planner.plan(name, change, requireNonNull(served.get(name)), source, Instant.now());
        for (String fault : plan.faults()) {
            metrics.faults.increment();
            LOG.warn("{}: {}", name, fault);
        }
        served.put(name, plan.after());
        if (plan.mutation() != null) {
            mutations.add(plan.mutation());
        }
    }

    /**
     * A policy row does not say whose it is, and an Actor that another source wrote to last may be either ours or a
     * namesake. It is ours if the database has its UID.
     */
    private void recognize(Map<ActorName, Change> changes, Map<ActorName, Served> served) throws SQLException {
        List<ActorName> doubtful = new ArrayList<>(0);
        changes.forEach((name, change) -> {
            Served actor = requireNonNull(served.get(name));
            if (!change.actorStated() && actor.isLive() && !actor.owned()) {
                doubtful.add(name);
            }
        });
        if (doubtful.isEmpty()) {
            return;
        }
        try (Tables tables = Tables.current(database)) {
            tables.read(doubtful).forEach((name, rows) -> {
                Served actor = requireNonNull(served.get(name));
                Row row = rows.actor();
                if (row != null && row.uid().equals(String.valueOf(actor.uid()))) {
                    served.put(name, actor.asOwned());
                }
            });
        }
    }
}
