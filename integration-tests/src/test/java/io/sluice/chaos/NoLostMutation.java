package io.sluice.chaos;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toMap;

import io.sluice.chaos.Event.Entry;
import io.sluice.chaos.Event.Reading;
import io.sluice.chaos.Event.Write;
import io.sluice.chaos.Node.Tier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * After healing, every resolver, edge and gateway holds what the acknowledged mutations add up to. Producers retry
 * until they are acknowledged, so no mutation is left in doubt.
 */
final class NoLostMutation implements Checker {
    @Override
    public List<String> violations(History history) {
        Map<String, Integer> expected = new TreeMap<>();
        history.writes()
                .sorted(comparingInt(Write::version))
                .forEach(write -> expected.put(write.actor(), write.grants() ? write.version() : Event.NO_POLICY));
        history.all(Entry.class).forEach(entry -> expected.merge(entry.actor(), 1 << entry.bit(), (a, b) -> a | b));

        List<String> violations = new ArrayList<>();
        for (Tier tier : List.of(Tier.RESOLVER, Tier.EDGE, Tier.GATEWAY)) {
            for (Node node : history.shape().nodes(tier)) {
                Map<String, Integer> held = history.all(Reading.class).stream()
                        .filter(reading -> reading.node().equals(node))
                        .collect(toMap(Reading::actor, Reading::number));
                expected.forEach((actor, number) -> {
                    if (!number.equals(held.get(actor))) {
                        violations.add(node + " holds " + held.get(actor) + " for " + actor + ", not " + number);
                    }
                });
            }
        }
        return violations;
    }
}
