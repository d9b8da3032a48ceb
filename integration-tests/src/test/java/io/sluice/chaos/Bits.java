package io.sluice.chaos;

import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.substrate.Ports;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes a number as a policy, which allows one host for each bit that is set. A tunnel keeps one generation, so asking
 * for each host in turn tells a client exactly which policy the gateway holds, however old that is.
 */
final class Bits {
    static final int COUNT = 14;

    private static final List<String> HOSTS = IntStream.range(0, COUNT)
            .mapToObj(bit -> "bit-" + bit + ".sluice.test")
            .toList();

    private Bits() {}

    static String host(int bit) {
        return HOSTS.get(bit);
    }

    static List<EgressRule> toRules(int number, int port) {
        HttpRule.Builder rule =
                HttpRule.newBuilder().setPorts(Ports.newBuilder().addNumbers(port));
        IntStream.range(0, COUNT).filter(bit -> (number >> bit & 1) == 1).forEach(bit -> rule.addHostnames(host(bit)));
        return List.of(EgressRule.newBuilder().setHttp(rule).build());
    }

    static int fromRules(List<EgressRule> rules) {
        return rules.stream()
                .flatMap(rule -> rule.getHttp().getHostnamesList().stream())
                .mapToInt(host -> 1 << HOSTS.indexOf(host))
                .reduce((a, b) -> a | b)
                .orElse(Event.NO_POLICY);
    }
}
