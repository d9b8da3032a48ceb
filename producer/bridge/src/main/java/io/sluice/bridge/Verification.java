package io.sluice.bridge;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.sluice.api.name.ActorName;
import io.sluice.bridge.plan.Change;
import io.sluice.bridge.plan.Discrepancies;
import io.sluice.bridge.plan.Plan;
import io.sluice.bridge.plan.Planner;
import io.sluice.bridge.plan.Served;
import io.sluice.bridge.postgres.Control;
import io.sluice.bridge.postgres.Tables;
import io.sluice.topics.TopicAdmin;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the database with what the resolver serves, while both may be changing. A difference counts only if it reads
 * the same before and after the bridge and the resolver have caught up with the moment when it was seen.
 */
final class Verification {
    private static final Logger LOG = LoggerFactory.getLogger(Verification.class);
    // Catching up takes a second or two, so many suspects share each wait.
    private static final int MAX_SUSPECTS = 50_000;
    private static final int ROUNDS = 3;
    private static final Duration BRIDGE_PATIENCE = Duration.ofSeconds(10);

    private final String source;
    private final Control control;
    private final Tables tables;
    private final Directory directory;
    private final TopicAdmin admin;
    private final Consumer<Difference> report;
    private final Map<ActorName, List<String>> suspects = new LinkedHashMap<>();
    private boolean bridgeStalled;
    private long count;

    Verification(
            String source,
            Control control,
            Tables tables,
            Directory directory,
            TopicAdmin admin,
            Consumer<Difference> report) {
        this.source = source;
        this.control = control;
        this.tables = tables;
        this.directory = directory;
        this.admin = admin;
        this.report = report;
    }

    /** Returns how many differences it reported. */
    long run() throws SQLException, InterruptedException {
        Map<Integer, Long> start = logEnds();
        try (Tables.Scan scan = tables.scan(proto -> true)) {
            for (Map<ActorName, Change> page = scan.next(); page != null; page = scan.next()) {
                suspect(compare(page, start));
            }
        }
        Iterator<List<ActorName>> owned = directory.list(start, Served::owned);
        while (owned.hasNext()) {
            Map<ActorName, Change> page = tables.read(owned.next());
            page.values().removeIf(rows -> rows.actor() != null);
            suspect(compare(page, start));
        }
        settle();
        return count;
    }

    private void suspect(Map<ActorName, List<String>> found) throws SQLException, InterruptedException {
        suspects.putAll(found);
        if (suspects.size() >= MAX_SUSPECTS) {
            settle();
        }
    }

    /** A name that differs in a new way in every round is being written to, and the bridge is following. */
    private void settle() throws SQLException, InterruptedException {
        for (int round = 0; round < ROUNDS && !suspects.isEmpty(); round++) {
            awaitBridge();
            Map<Integer, Long> positions = logEnds();
            Map<ActorName, List<String>> before = new HashMap<>(suspects);
            List<ActorName> names = List.copyOf(suspects.keySet());
            suspects.clear();
            for (List<ActorName> page : Lists.partition(names, Tables.PAGE_NAMES)) {
                compare(tables.read(page), positions)
                        .forEach((name, lines) -> judge(name, requireNonNull(before.get(name)), lines));
            }
        }
        suspects.clear();
    }

    private void judge(ActorName name, List<String> before, List<String> now) {
        List<String> lasting =
                bridgeStalled ? now : now.stream().filter(before::contains).toList();
        if (lasting.isEmpty()) {
            suspects.put(name, now);
        }
        for (String line : lasting) {
            count++;
            report.accept(new Difference(name, line));
        }
    }

    private Map<ActorName, List<String>> compare(Map<ActorName, Change> page, Map<Integer, Long> positions) {
        Map<ActorName, Served> all = directory.read(page.keySet(), positions);
        Map<ActorName, List<String>> found = new LinkedHashMap<>();
        page.forEach((name, rows) -> {
            Served served = requireNonNull(all.get(name));
            if (rows.actor() != null || served.owned()) {
                Plan plan = Planner.plan(name, rows, served, source, Instant.now());
                List<String> lines = Discrepancies.of(rows, served, plan);
                if (!lines.isEmpty()) {
                    found.put(name, lines);
                }
            }
        });
        return found;
    }

    /** Waits until every transaction so far is published. With no bridge at work, none is in flight either. */
    private void awaitBridge() throws SQLException, InterruptedException {
        long target = control.walEnd();
        long deadline = System.nanoTime() + BRIDGE_PATIENCE.toNanos();
        while (!bridgeStalled) {
            Control.Slot slot = control.slot();
            if (slot != null && slot.confirmed() >= target) {
                return;
            }
            if (slot == null || !slot.inUse() || System.nanoTime() - deadline > 0) {
                LOG.warn("No bridge is keeping up with the database, so what it has yet to publish counts too");
                bridgeStalled = true;
            }
            Thread.sleep(50);
        }
    }

    private Map<Integer, Long> logEnds() {
        List<Long> ends = admin.logEnds();
        Map<Integer, Long> positions = new HashMap<>();
        for (int partition = 0; partition < ends.size(); partition++) {
            positions.put(partition, ends.get(partition));
        }
        return positions;
    }
}
