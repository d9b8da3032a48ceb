package io.sluice.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The check of metrics' names can fail. {@code MetricScenarios} and {@code BridgedTest} apply it to real roles. */
class MentionTest {
    private final Scrape scrape = new Scrape("""
            # HELP sluice_edge_gone_total Only a comment
            sluice_edge_lag_seconds 0.5
            sluice_egress_cuts_total{cause="idle"} 0.0
            """);

    @Test
    void aQueryForAnUnknownNameOrLabelIsFoundOut() {
        List<Mention> mentions = Mention.inQueries("alerts", """
                sluice_edge_lag_seconds{job="sluice"} + sluice_egress_cuts_total{cause="idle"}
                sluice_edge_lag + sluice_edge_gone_total + sluice_egress_cuts_total{cause=~\\"idle|bored\\"}
                """);

        assertThat(mentions).extracting(scrape::has).containsExactly(true, true, false, false, false);
    }

    @Test
    void soIsAnUnknownNameInASentenceOrATable() {
        List<Mention> mentions = Mention.inProse("page", """
                See `sluice.egress.cuts` and `sluice_edge_lags`, but not the slot `sluice_substrate`.

                | Name, after `sluice_edge_` | Meaning |
                |---|---|
                | `lag_seconds`, `lead_seconds` | By `cause` |
                """);

        assertThat(mentions).extracting(scrape::has).containsExactly(true, false, true, false);
    }

    @Test
    void theAlertsTheDashboardAndTheManualAreAllRead() throws IOException {
        assertThat(Mention.all()).extracting(Mention::file).contains("alerts.yaml", "dashboard.json", "deploying.md");
    }
}
