package io.sluice.e2e;

import io.sluice.harness.FreePorts;
import io.sluice.harness.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class UnprotectedRoleTest {
    @Test
    void aRoleRefusesToStartUnprotected() {
        List<String> edge = List.of("edge", "--bootstrap=" + FreePorts.next(), "--admin=127.0.0.1:0");
        List<String> withAllowList = new ArrayList<>(edge);
        withAllowList.add("--allow-client=spiffe://a.test/b");

        Outcome.of(edge).failed(2, "--allow-client");
        Outcome.of(withAllowList).failed(2, "--tls-cert");
        Outcome.of(List.of("ingress", "--insecure", "--ate-api=" + FreePorts.next(), "--admin=127.0.0.1:0"))
                .failed(2, "--allow-client");
    }
}
