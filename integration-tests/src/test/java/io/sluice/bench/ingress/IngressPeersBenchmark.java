package io.sluice.bench.ingress;

import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.Report.Peer;
import io.sluice.cli.role.Lifetime;
import io.sluice.pep.ingress.WorkerPort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** What a request to a warm Actor costs the ingress, beside proxies whose routes are fixed in advance. */
public final class IngressPeersBenchmark implements Benchmark {
    private static final String ENVOY = "ingress-envoy";
    private static final String NGINX = "ingress-nginx";
    private static final double MAX_SHARE_OF_ENVOY = 0.5;
    private static final double MAX_SHARE_OF_NGINX = 1.25;
    private static final Duration WARM_UP = Duration.ofSeconds(24);
    // The peers have nothing to compile, so this is for the stand-in worker's other port.
    private static final Duration PEER_WARM_UP = Duration.ofSeconds(3);

    @Override
    public List<String> rows() {
        return List.of(ENVOY, ENVOY + "-rate", ENVOY + "-p95", NGINX, NGINX + "-rate", NGINX + "-p95");
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (Lifetime lifetime = new Lifetime()) {
            Gateways stack = new Gateways(dir, lifetime);
            Contender envoy = new Contender(stack, stack.startStaticRoute(), PEER_WARM_UP, Contender.Start.WARM);
            Contender nginx = new Contender(stack, stack.startNginx(), PEER_WARM_UP, Contender.Start.WARM);
            Contender sluice =
                    new Contender(stack, stack.startOwnIngress(WorkerPort.Kind.CONNECT), WARM_UP, Contender.Start.WARM);
            Contender.rotate(envoy, sluice, nginx);
            compare(ENVOY, MAX_SHARE_OF_ENVOY, sluice.timings(), "Envoy with a static route", envoy.timings(), report);
            compare(NGINX, MAX_SHARE_OF_NGINX, sluice.timings(), "nginx with a static map", nginx.timings(), report);
        }
    }

    private static void compare(String id, double maxShare, Timings own, String name, Timings peer, Report report) {
        report.addAtMost(maxShare, id, "CPU µs", own.cpuMicrosEach(), new Peer(name, peer.cpuMicrosEach()));
        report.add(id + "-rate", "per s", own.perSecond(), new Peer(name, peer.perSecond()));
        report.add(id + "-p95", "ms", own.percentile(95), new Peer(name, peer.percentile(95)));
    }
}
