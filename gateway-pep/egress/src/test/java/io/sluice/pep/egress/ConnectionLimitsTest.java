package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.InvalidInputException;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.io.OutputStream;
import org.junit.jupiter.api.Test;

class ConnectionLimitsTest extends GatewayFixture {
    @Test
    void anActorAtItsLimitGets503AndHurtsNobodyElse() throws IOException {
        config = config.withMaxTunnelsPerActor(1);
        Wire first = openTunnel(443);

        Wire.Message refusal = sendConnect(443).readMessage();
        assertThat(refusal.status()).isEqualTo(503);
        assertThat(refusal.body()).contains("the Actor is at its limit of 1 tunnels");
        assertThat(decisions("connect", "actor_limit")).isEqualTo(1);

        first.reset();
        awaitAllReleased();
        openTunnel(443);
        assertThat(connectAsNeighbour().status()).isEqualTo(200);
    }

    @Test
    void aFullGatewayGives503() throws IOException {
        config = config.withMaxTunnels(1);
        openTunnel(443);

        Wire.Message refusal = connectAsNeighbour();

        assertThat(refusal.status()).isEqualTo(503);
        assertThat(refusal.body()).contains("the gateway is at its limit");
        assertThat(decisions("connect", "gateway_limit")).isEqualTo(1);
    }

    @Test
    void aRefusedConnectionGivesItsPlaceBack() throws IOException {
        config = config.withMaxTunnels(1);
        policies.refuse(Refusal.NO_POLICY);
        Wire refused = sendConnect(443);
        assertThat(refused.readMessage().status()).isEqualTo(403);

        refused.close();

        await().until(() -> connectAsNeighbour().status() == 403);
    }

    @Test
    void aSilentConnectionGivesWayToANewOneButATunnelDoesNot() throws IOException {
        config = config.withMaxHandshakes(1);
        Ends established = openRelay();
        Wire one = reachGateway(null);
        Wire other = reachGateway(null);
        await().until(() -> decisions("connect", "handshake_limit") == 1);

        openTunnel(443);

        one.in().transferTo(OutputStream.nullOutputStream());
        other.in().transferTo(OutputStream.nullOutputStream());
        established.origin().send("x");
        assertThat(established.actor().read(1)).isEqualTo("x");
        assertThat(decisions("connect", "handshake_limit")).isEqualTo(2);
        assertThat(decisions("connect", "certificate")).isZero();
    }

    @Test
    void aLimitBelowOneIsRefused() {
        assertThatThrownBy(() -> config.withMaxTunnelsPerActor(0))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("max-tunnels-per-actor");
    }

    private Wire.Message connectAsNeighbour() throws IOException {
        return reachGateway(NEIGHBOUR_TLS).send(connectTo("192.0.2.1:443")).readMessage();
    }
}
