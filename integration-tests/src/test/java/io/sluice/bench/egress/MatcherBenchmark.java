package io.sluice.bench.egress;

import static io.sluice.bench.egress.Policies.FEWEST_RULES;
import static io.sluice.bench.egress.Policies.MOST_RULES;

import com.google.common.collect.Lists;
import io.sluice.api.rule.CompiledPolicy;
import io.sluice.api.rule.Host;
import io.sluice.api.rule.Match;
import io.sluice.api.rule.RuleKind;
import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.load.Comparison;
import io.sluice.bench.load.Cost;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * One decision by a compiled policy, with no sockets and no parsing. Beside the cost of a request, a matcher that
 * walked 256 rules could pass for noise; here it cannot.
 */
public final class MatcherBenchmark implements Benchmark {
    private static final String FEWEST = "matcher-" + FEWEST_RULES;
    private static final String MOST = "matcher-" + MOST_RULES;
    private static final String RATIO = "matcher-ratio";
    // A policy with no *.suffix pattern skips one lookup, the dearest, and a policy of one rule seldom has one.
    private static final double MAX_RATIO = 2;

    private static final Host HOST = Host.parseServerName("api.vendor.test");
    private static final List<String> PATTERNS = List.of("api.vendor.test", "*.vendor.test", "*");
    private static final int PORT = 8443;
    private static final int PASSES = 200_000;

    private record Question(CompiledPolicy policy, RuleKind kind, int expectedRule) {
        void ask() {
            Match match = switch (kind) {
                case HTTP -> policy.cleartext(HOST, PORT);
                case HTTPS -> policy.intercepted(HOST, HOST, PORT);
                case TLS_PASSTHROUGH -> policy.clientHello(HOST, PORT);
            };
            if (match == null || match.rule() != expectedRule) {
                throw new AssertionError("the last rule should decide, not " + match);
            }
        }
    }

    @Override
    public List<String> rows() {
        return List.of(FEWEST, MOST, RATIO);
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        List<Question> fewest = questions(FEWEST_RULES);
        List<Question> most = questions(MOST_RULES);
        var _ = Comparison.interleave(() -> time(fewest), () -> time(most));
        Comparison costs = Comparison.interleave(() -> time(fewest), () -> time(most));
        report.add(FEWEST, "ns", Lists.transform(costs.baseline(), Cost::cpuNanosEach));
        report.add(MOST, "ns", Lists.transform(costs.candidate(), Cost::cpuNanosEach));
        report.addAtMost(MAX_RATIO, RATIO, "ratio", costs.cpuRatios());
    }

    /** One for each kind and shape of deciding rule. */
    private static List<Question> questions(int size) {
        List<Question> questions = new ArrayList<>();
        for (RuleKind kind : RuleKind.values()) {
            for (String pattern : PATTERNS) {
                CompiledPolicy policy = CompiledPolicy.compile(Policies.endingWith(kind, pattern, PORT, size, "other"));
                questions.add(new Question(policy, kind, size - 1));
            }
        }
        return questions;
    }

    private static Cost time(List<Question> questions) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long start = System.nanoTime();
        long cpuBefore = threads.getCurrentThreadCpuTime();
        for (int pass = 0; pass < PASSES; pass++) {
            questions.forEach(Question::ask);
        }
        return new Cost(
                (long) PASSES * questions.size(),
                Duration.ofNanos(threads.getCurrentThreadCpuTime() - cpuBefore),
                Duration.ofNanos(System.nanoTime() - start));
    }
}
