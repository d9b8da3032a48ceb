package io.sluice.bench.ingress;

import io.sluice.bench.Benchmark;
import io.sluice.bench.Report;
import io.sluice.bench.Report.Peer;
import io.sluice.bench.ingress.Gateways.Gateway;
import io.sluice.cli.role.Lifetime;
import io.sluice.pep.ingress.WorkerPort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** The same warm Actors behind Envoy, with each of its caches and with none, and behind Sluice's own ingress. */
public final class EnvoyBenchmark implements Benchmark {
    private static final String NO_CACHE = "envoy-nocache";
    private static final String CACHE = "envoy-cache";
    private static final String HIT = "envoy-hit";
    private static final String STATIC = "envoy-static";
    private static final String OWN = "envoy-replaced";

    private static final double MIN_SHARE_OF_STATIC = 0.85;
    // Envoy has next to nothing to compile, so this is for the load's own JVM.
    private static final Duration BRIEF_WARM_UP = Duration.ofSeconds(12);
    private static final Duration WARM_UP = Duration.ofSeconds(21);
    // With the cache off there is a gRPC client to compile too, and requests come more slowly.
    private static final Duration LONG_WARM_UP = Duration.ofSeconds(42);

    @Override
    public List<String> rows() {
        return rowsOf(NO_CACHE, CACHE, HIT, STATIC, OWN);
    }

    @Override
    public void run(Set<String> chosen, Path dir, Report report) throws Exception {
        try (Lifetime lifetime = new Lifetime()) {
            Run run = new Run(new Gateways(dir, lifetime), chosen, report);
            // First, because its long warm-up also serves the load's own JVM.
            run.alone(NO_CACHE, LONG_WARM_UP, () -> run.stack.startExtProc("--cache=off"));
            run.alone(CACHE, WARM_UP, () -> run.stack.startExtProc("--cache=on"));
            run.hitPathAgainstStaticRoute();
            run.alone(OWN, WARM_UP, () -> run.stack.startOwnIngress(WorkerPort.Kind.PROXY));
        }
    }

    private static List<String> rowsOf(String... arms) {
        return Stream.of(arms)
                .flatMap(arm -> Stream.of(rateRow(arm), arm + "-p50", arm + "-p95", arm + "-cpu", arm + "-calls"))
                .toList();
    }

    private static String rateRow(String arm) {
        return arm.equals(HIT) ? HIT : arm + "-rate";
    }

    private record Run(Gateways stack, Set<String> chosen, Report report) {
        void hitPathAgainstStaticRoute() {
            List<String> rows = rowsOf(HIT, STATIC);
            if (Collections.disjoint(rows, chosen)) {
                return;
            }
            try (Gateway hitPath = stack.startHitPath(LONG_WARM_UP);
                    Gateway staticRoute = stack.startStaticRoute()) {
                Contender hit = new Contender(stack, hitPath, BRIEF_WARM_UP, Contender.Start.AS_LEFT);
                Contender peer = new Contender(stack, staticRoute, BRIEF_WARM_UP, Contender.Start.AS_LEFT);
                Contender.rotate(peer, hit);
                Peer rates =
                        new Peer("Envoy with a static route", peer.timings().perSecond());
                report.addAtLeast(
                        MIN_SHARE_OF_STATIC, HIT, "per s", hit.timings().perSecond(), rates);
                hit.addDetails(HIT, report);
                report.add(rateRow(STATIC), "per s", rates.rounds());
                peer.addDetails(STATIC, report);
            } catch (Exception | AssertionError e) {
                report.fail(rows, e);
            }
        }

        void alone(String arm, Duration warmUp, Callable<Gateway> start) {
            if (Collections.disjoint(rowsOf(arm), chosen)) {
                return;
            }
            try (Gateway gateway = start.call()) {
                Contender only = new Contender(stack, gateway, warmUp, Contender.Start.AS_LEFT);
                Contender.rotate(only);
                report.add(rateRow(arm), "per s", only.timings().perSecond());
                only.addDetails(arm, report);
            } catch (Exception | AssertionError e) {
                report.fail(rowsOf(arm), e);
            }
        }
    }
}
