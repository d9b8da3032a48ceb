package io.sluice.bench.egress;

import static com.google.common.collect.Sets.toImmutableEnumSet;
import static io.sluice.bench.egress.Policies.FEWEST_RULES;
import static io.sluice.bench.egress.Policies.MOST_RULES;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Lists;
import com.google.common.collect.Table;
import io.sluice.api.rule.RuleKind;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.load.Comparison;
import io.sluice.bench.load.Cost;
import io.sluice.bench.load.CpuMeter;
import io.sluice.bench.load.Load;
import io.sluice.cli.role.Lifetime;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.net.ssl.SSLException;

/** What each kind of rule costs the egress gateway over each outer protocol, and whether more rules cost more. */
public final class EgressBenchmark implements Benchmark {
    // Two such groups outnumber the 750 certificates that the JDK keeps parsed, as a real fleet does.
    private static final int ACTORS = 500;
    // Shared among the chosen scenarios: the compiler needs about as long for one as for all.
    private static final Duration WARM_UP = Duration.ofSeconds(75);
    private static final int WARM_UP_LAPS = 3;
    private static final Duration SLICE = Duration.ofMillis(300);
    // Room for noise, and no more.
    private static final double MAX_RATIO = 1.2;

    private interface Source {
        Traffic open(Scenario scenario, int rules) throws SSLException;
    }

    private interface Phase {
        void run(Scenario scenario, Load fewestRules, Load mostRules) throws Exception;
    }

    @Override
    public List<String> rows() {
        return Scenario.all().stream().flatMap(each -> each.rows().stream()).toList();
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        List<Scenario> scenarios = Scenario.all().stream()
                .filter(each -> !Collections.disjoint(each.rows(), chosen))
                .toList();
        try (Lifetime lifetime = new Lifetime()) {
            System.err.println("Starting an egress gateway and its Actors");
            Stack stack = new Stack(dir, lifetime);
            Gateway gateway = stack.startGateway();
            Table<RuleKind, Integer, Actors> actors = HashBasedTable.create();
            for (RuleKind kind : scenarios.stream().map(Scenario::kind).collect(toImmutableEnumSet())) {
                for (int rules : List.of(FEWEST_RULES, MOST_RULES)) {
                    String atespace = kind.field().toLowerCase(Locale.ROOT) + "-" + rules;
                    actors.put(kind, rules, stack.run(atespace, ACTORS, kind, rules));
                }
            }
            Source traffic = (scenario, rules) -> stack.open(scenario, gateway, actors.get(scenario.kind(), rules));

            System.err.println("Warming up");
            List<Scenario> warm = warmUp(scenarios, traffic, report);

            CpuMeter cpu = gateway.cpu();
            forEach(warm, traffic, report, (scenario, fewest, most) -> {
                fewest.runFor(SLICE);
                most.runFor(SLICE);
                Comparison costs = Comparison.interleave(
                        () -> cpu.measure(() -> fewest.runFor(SLICE)), () -> cpu.measure(() -> most.runFor(SLICE)));
                add(report, scenario, FEWEST_RULES, costs.baseline());
                add(report, scenario, MOST_RULES, costs.candidate());
                report.addAtMost(MAX_RATIO, scenario.ratioRow(), "ratio", costs.cpuRatios());
            });
        }
    }

    /** Goes round them all several times, because new traffic makes the JVM discard code that it has compiled. */
    private static List<Scenario> warmUp(List<Scenario> scenarios, Source traffic, Report report) {
        // An Actor's first tunnel also fetches its policy and verifies its chain.
        List<Scenario> sound = forEach(scenarios, traffic, report, (scenario, fewest, most) -> {
            fewest.runTimes(ACTORS);
            most.runTimes(ACTORS);
        });
        Duration share = WARM_UP.dividedBy(2L * WARM_UP_LAPS * scenarios.size());
        for (int lap = 0; lap < WARM_UP_LAPS; lap++) {
            sound = forEach(sound, traffic, report, (scenario, fewest, most) -> {
                fewest.runFor(share);
                most.runFor(share);
            });
        }
        return sound;
    }

    /** Returns the scenarios that had no error, and fails the rows of the others. */
    private static List<Scenario> forEach(List<Scenario> scenarios, Source traffic, Report report, Phase phase) {
        List<Scenario> sound = new ArrayList<>();
        for (Scenario scenario : scenarios) {
            try (Traffic fewest = traffic.open(scenario, FEWEST_RULES);
                    Traffic most = traffic.open(scenario, MOST_RULES)) {
                phase.run(scenario, fewest.load(), most.load());
                sound.add(scenario);
            } catch (Exception e) {
                report.fail(scenario.rows(), e);
            }
        }
        return sound;
    }

    private static void add(Report report, Scenario scenario, int rules, List<Cost> rounds) {
        report.add(scenario.cpuRow(rules), "CPU µs", Lists.transform(rounds, Cost::cpuMicrosEach));
        report.add(scenario.rateRow(rules), "per s", Lists.transform(rounds, Cost::perSecond));
    }
}
