package io.sluice.cli.status;

import static io.sluice.cli.status.Wording.count;
import static io.sluice.cli.status.Wording.partitions;

import io.sluice.cli.status.Stage.Kind;
import io.sluice.proto.status.DescribePartitionsResponse;
import io.sluice.proto.status.PartitionReport;
import io.sluice.proto.v1.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges the log, the sources and the resolver, all of which are seen through the resolvers. */
record ResolverStages(Findings findings, Resolved resolved, long limitMillis) {
    // A partition that has been read to its end may still end in a transaction's marker.
    private static final long MARKER = 1;

    Stage log() {
        Answer<List<Long>> kafka = findings.kafka();
        if (!logEnds().isEmpty()) {
            List<Integer> unwritten = resolved.logEnds().isEmpty() || withheld().isPresent() ? List.of() : unwritten();
            long records = logEnds().stream().mapToLong(Long::longValue).sum();
            return unwritten.isEmpty()
                    ? log(
                            Health.OK,
                            count(records, "record") + " in " + count(logEnds().size(), "partition"))
                    : log(Health.STALLED, "Kafka answers, but no heartbeat is getting into " + partitions(unwritten));
        }
        if (kafka != null && !kafka.refused()) {
            return log(Health.DOWN, kafka.problem());
        }
        if (resolved.isAnswered()) {
            // One slow answer is no outage while heartbeats still get through.
            Health health = late().isEmpty() && unaccounted().isEmpty() ? Health.WARNING : Health.DOWN;
            return log(health, "the resolver says: " + resolved.logProblem());
        }
        return log(
                Health.UNKNOWN, kafka == null ? "no resolver can say; give --bootstrap to ask Kafka" : kafka.problem());
    }

    List<Stage> sources() {
        return reports()
                .flatMap(report -> report.getSourceMillisMap().keySet().stream())
                .distinct()
                .sorted()
                .map(this::source)
                .toList();
    }

    Stage resolver(boolean logAtFault) {
        List<? extends Answer<?>> silent = findings.resolvers().stream()
                .filter(answer -> answer.value() == null)
                .toList();
        if (!resolved.isAnswered()) {
            Answer<?> telling = silent.stream()
                    .<Answer<?>>map(answer -> answer)
                    .filter(Answer::refused)
                    .findFirst()
                    .orElse(silent.getFirst());
            String others = silent.size() > 1 ? "; nor did " + count(silent.size() - 1, "other") + " answer" : "";
            return resolver(telling.silence(), telling.from() + ": " + telling.problem() + others);
        }
        String stall = stall();
        if (stall != null) {
            String cause =
                    withheld().map(why -> "withholds heartbeats: " + why + "; ").orElse("");
            return logAtFault ? resolver(Health.WAITING, "waits for the log") : resolver(Health.STALLED, cause + stall);
        }
        if (!resolved.missing().isEmpty()) {
            return resolver(
                    Health.WARNING, missing(List.copyOf(resolved.missing().keySet())));
        }
        long owners = reports().map(PartitionReport::getOwner).distinct().count();
        int fanOuts =
                reports().mapToInt(PartitionReport::getPendingFanOuts).max().orElse(0);
        String detail = count(resolved.partitions().size(), "partition") + " on " + count(owners, "instance")
                + (fanOuts == 0 ? "" : "; fanning out to " + count(fanOuts, "atespace"));
        return silent.isEmpty()
                ? resolver(Health.OK, detail)
                : resolver(
                        Health.WARNING,
                        detail + "; " + silent.getFirst().from() + ": "
                                + silent.getFirst().problem());
    }

    private @Nullable String stall() {
        if (!unaccounted().isEmpty()) {
            return missing(unaccounted());
        }
        List<Integer> late = late();
        if (!late.isEmpty()) {
            String owner = resolved.partitions()
                    .getOrDefault(late.getFirst(), PartitionReport.getDefaultInstance())
                    .getOwner();
            return resolved.logProblem().isEmpty()
                    ? "behind in " + partitions(late) + ", first on " + Wording.printable(owner)
                    : resolved.logProblem();
        }
        List<Integer> held = where(report -> vouchedMillis(report) - report.getMarkMillis() > limitMillis);
        return held.isEmpty() ? null : "a fan-out of shared documents holds back " + partitions(held);
    }

    /** Why no resolver that answered sends heartbeats. Each writes to every partition, so one that does is enough. */
    private Optional<String> withheld() {
        List<String> problems = findings.resolvers().stream()
                .flatMap(answer -> Stream.ofNullable(answer.value()))
                .map(DescribePartitionsResponse::getHeartbeatProblem)
                .toList();
        return problems.contains("")
                ? Optional.empty()
                : problems.stream().findFirst().map(Wording::printable);
    }

    private Stage source(String source) {
        // A partition that is itself late shows only what the source did some time ago.
        List<Integer> silent = where(report -> !isLate(report)
                && report.getHeartbeatMillis() - report.getSourceMillisOrDefault(source, Long.MAX_VALUE) > limitMillis);
        Duration age = oldest(report -> report.getSourceMillisOrDefault(source, Long.MAX_VALUE));
        String name = "source " + Wording.printable(source);
        if (!silent.isEmpty()) {
            return new Stage(Kind.SOURCE, name, Health.STALLED, null, age, "no heartbeat in " + partitions(silent));
        }
        return late().size() == resolved.partitions().size()
                ? new Stage(Kind.SOURCE, name, Health.UNKNOWN, null, age, "its heartbeats are not being resolved")
                : new Stage(Kind.SOURCE, name, Health.OK, null, age, "heartbeats are arriving");
    }

    /** The late partitions that hold nothing more to resolve, and that no source has lately written to either. */
    private List<Integer> unwritten() {
        return resolved.partitions().entrySet().stream()
                .filter(entry -> isLate(entry.getValue()) && lag(entry) <= MARKER)
                .filter(entry ->
                        entry.getValue().getSourceMillisMap().values().stream().allMatch(this::isOld))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The partitions that no resolver reports on and no edge has a recent mark of. A handover is over sooner. */
    private List<Integer> unaccounted() {
        return resolved.missing().keySet().stream()
                .filter(partition -> findings.edges().stream().noneMatch(edge -> {
                    Progress progress = edge.progress().value();
                    return progress != null
                            && partition < progress.getPartitionsCount()
                            && !isOld(progress.getPartitions(partition).getCompleteUntilMillis());
                }))
                .toList();
    }

    private String missing(List<Integer> numbers) {
        return partitions(numbers) + ": " + resolved.missing().get(numbers.getFirst());
    }

    private List<Integer> late() {
        return where(this::isLate);
    }

    private boolean isLate(PartitionReport report) {
        return isOld(report.getHeartbeatMillis());
    }

    private boolean isOld(long millis) {
        return resolved.nowMillis() - millis > limitMillis;
    }

    private static long vouchedMillis(PartitionReport report) {
        return report.getSourceMillisMap().values().stream().reduce(report.getHeartbeatMillis(), Math::min);
    }

    private List<Long> logEnds() {
        List<Long> direct = findings.kafka() == null ? null : findings.kafka().value();
        return direct == null ? resolved.logEnds() : direct;
    }

    private long lag(Map.Entry<Integer, PartitionReport> partition) {
        long end = partition.getKey() < logEnds().size() ? logEnds().get(partition.getKey()) : 0;
        return Math.max(0, end - partition.getValue().getPosition());
    }

    private Stream<PartitionReport> reports() {
        return resolved.partitions().values().stream();
    }

    private List<Integer> where(Predicate<PartitionReport> test) {
        return resolved.partitions().entrySet().stream()
                .filter(entry -> test.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private @Nullable Duration oldest(ToLongFunction<PartitionReport> time) {
        long millis = reports().mapToLong(time).min().orElse(0);
        return millis == 0 ? null : resolved.ageOf(millis);
    }

    private static Stage log(Health health, String detail) {
        return new Stage(Kind.LOG, "log", health, null, null, detail);
    }

    private Stage resolver(Health health, String detail) {
        // Figures for only some of the partitions would pass for those of all.
        boolean whole = resolved.isAnswered() && resolved.missing().isEmpty();
        Long lag = whole && !logEnds().isEmpty()
                ? resolved.partitions().entrySet().stream().mapToLong(this::lag).sum()
                : null;
        Duration age = whole ? oldest(PartitionReport::getHeartbeatMillis) : null;
        return new Stage(Kind.RESOLVER, "resolver", health, lag, age, detail);
    }
}
