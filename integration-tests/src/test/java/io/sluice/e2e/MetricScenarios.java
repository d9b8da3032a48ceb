package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sluice.cli.dev.SampleOrigin;
import io.sluice.monitoring.Mention;
import io.sluice.monitoring.Scrape;
import io.sluice.pep.ingress.extproc.ExtProcConfig;
import io.sluice.pep.ingress.extproc.ExtProcServer;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the roles export. */
abstract class MetricScenarios {
    private final Dev dev;

    MetricScenarios(Dev dev) {
        this.dev = dev;
    }

    @Test
    void everyMetricThatTheAlertsTheDashboardAndTheManualNameIsExported() throws IOException {
        // dev runs no ext_proc server, so its metrics come from one that is started here.
        var meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        var listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        var envoys = AllowList.of(List.of("spiffe://example.test/envoy"));
        ExtProcServer.start(ExtProcConfig.of(listen, GrpcTransport.insecure(), envoys), null, meters)
                .close();
        Scrape both = new Scrape(dev.admin().get("/metrics") + meters.scrape());

        assertThat(Mention.all())
                .filteredOn(mention -> !mention.isOfTheBridge())
                .isNotEmpty()
                .allMatch(both::has);
    }

    @Test
    void noMetricTellsActorsApart() throws Exception {
        dev.assertGreeted(dev.runningActor("aardvark/zebra"));
        dev.assertServed("aardvark/zebra");
        String uid = dev.get("aardvark/zebra").findValue("uid").asText();
        Scrape scrape = new Scrape(dev.admin().get("/metrics"));

        assertThat(String.join("\n", scrape.series()))
                .contains("sluice_egress_decisions_total{")
                .doesNotContain("aardvark", "zebra", uid, SampleOrigin.HOST);
    }
}
