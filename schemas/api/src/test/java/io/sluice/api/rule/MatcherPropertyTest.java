package io.sluice.api.rule;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.InvalidInputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Draws from so few names and ports that most policies have rules that overlap. */
class MatcherPropertyTest {
    private static final int SEEDS = 2000;
    private static final List<String> KINDS = List.of("http", "https", "pass");
    private static final List<String> PATTERNS =
            List.of("*", "*.test", "*.a.test", "*.b.a.test", "test", "a.test", "b.test", "a.a.test", "b.a.test");
    private static final List<String> HOSTS = List.of(
            "test", "a.test", "c.test", "ab.test", "b.a.test", "c.a.test", "c.b.a.test", "a.other", "192.0.2.1");
    private static final List<Integer> PORTS = List.of(80, 443, 8080);

    @Test
    void theCompiledMatcherAgreesWithANaiveOne() {
        Set<String> http = Set.of("http");
        Set<String> https = Set.of("https");
        Set<String> tls = Set.of("https", "pass");
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            List<Rule> rules = policy(random, 8);
            CompiledPolicy compiled = CompiledPolicy.compile(Notation.rules(text(rules)));
            List<Integer> expected = new ArrayList<>();
            List<Integer> actual = new ArrayList<>();
            for (String name : HOSTS) {
                for (int port : PORTS) {
                    Host host = Host.parseAuthority(name);
                    String sni = HOSTS.get(random.nextInt(HOSTS.size()));
                    expected.add(naive(rules, http, name, port));
                    actual.add(index(compiled.cleartext(host, port)));
                    expected.add(naive(rules, tls, name, port));
                    actual.add(index(compiled.clientHello(host, port)));
                    expected.add(naive(rules, https, sni, port) < 0 ? -1 : naive(rules, https, name, port));
                    actual.add(index(compiled.intercepted(Host.parseAuthority(sni), host, port)));
                }
            }
            assertThat(actual).as("seed %d: %s", seed, text(rules)).isEqualTo(expected);
        }
    }

    @Test
    void validationRefusesExactlyThePoliciesWithATie() {
        for (int seed = 0; seed < SEEDS; seed++) {
            List<Rule> rules = policy(new Random(seed), 4);
            boolean tie = false;
            for (int i = 0; i < rules.size(); i++) {
                tie |= rules.subList(0, i).stream().anyMatch(rules.get(i)::tiesWith);
            }
            assertThat(isValid(rules)).as("seed %d: %s", seed, text(rules)).isEqualTo(!tie);
        }
    }

    /** No ports means all ports. */
    private record Rule(String kind, List<String> patterns, List<Integer> ports) {
        boolean tiesWith(Rule other) {
            return !Collections.disjoint(patterns, other.patterns)
                    && ((ports.isEmpty() && other.ports.isEmpty()) || !Collections.disjoint(ports, other.ports));
        }

        @Override
        public String toString() {
            String numbers = ports.stream().map(String::valueOf).collect(joining(" "));
            return kind + "(" + String.join(" ", patterns) + "; " + (ports.isEmpty() ? "all" : numbers) + ")";
        }
    }

    private static int naive(List<Rule> rules, Set<String> kinds, String host, int port) {
        int winner = -1;
        int best = 0;
        for (int i = 0; i < rules.size(); i++) {
            Rule rule = rules.get(i);
            if (!kinds.contains(rule.kind) || !(rule.ports.isEmpty() || rule.ports.contains(port))) {
                continue;
            }
            for (String pattern : rule.patterns) {
                int rank = rank(pattern, host);
                int score = 2 * rank + (rule.ports.isEmpty() ? 0 : 1);
                if (rank > 0 && score > best) {
                    best = score;
                    winner = i;
                }
            }
        }
        return winner;
    }

    private static int rank(String pattern, String host) {
        if (pattern.equals("*")) {
            return 1;
        }
        if (pattern.startsWith("*.")) {
            return host.matches("[^.]+" + Pattern.quote(pattern.substring(1))) ? 2 : 0;
        }
        return pattern.equals(host) ? 3 : 0;
    }

    private static boolean isValid(List<Rule> rules) {
        try {
            Rules.validate(Notation.rules(text(rules)));
            return true;
        } catch (InvalidInputException e) {
            return false;
        }
    }

    private static List<Rule> policy(Random random, int maxRules) {
        return Stream.generate(() -> new Rule(
                        KINDS.get(random.nextInt(KINDS.size())),
                        some(random, PATTERNS, 1 + random.nextInt(3)),
                        some(random, PORTS, random.nextInt(3))))
                .limit(1L + random.nextInt(maxRules))
                .toList();
    }

    private static <T> List<T> some(Random random, List<T> choices, int count) {
        List<T> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, count);
    }

    private static String text(List<Rule> rules) {
        return rules.stream().map(Rule::toString).collect(joining(" , "));
    }

    private static int index(Match match) {
        return match == null ? -1 : match.rule();
    }
}
