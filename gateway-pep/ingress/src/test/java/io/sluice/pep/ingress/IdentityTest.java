package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import io.sluice.pep.ingress.routing.Binding;
import io.sluice.pep.ingress.routing.Eviction;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class IdentityTest extends IngressFixture {
    private static final SSLContext STRANGER =
            Identities.of("spiffe://test/stranger").jdkContext();

    @ParameterizedTest
    @EnumSource
    void aCallerOffTheAllowListGets403OnBothListeners(Version version) throws Exception {
        reach(gateway().address(), version, STRANGER).get().assertRefused(403);
        reach(gateway().connectAddress(), version, STRANGER).connect("actor:80").assertRefused(403);

        assertThat(dialled).isEmpty();
        assertCacheUndisturbed();
    }

    @Test
    void aCertificateThatExpiresStopsRequestsOnItsConnectionsAndInItsTunnels() throws Exception {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
        InstantSource time = now::get;
        config = config.withClock(time.withZone(ZoneOffset.UTC));
        Caller direct = caller(Version.HTTP2);
        serveOne(direct, first, ACTOR, 80);
        Caller inside = tunnel(connectCaller(Version.HTTP1), 80, Version.HTTP1);

        now.set(now.get().plus(HOUR.multipliedBy(2)));

        assertThat(direct.get().assertRefused(403)).contains("expired");
        assertThat(inside.get().assertRefused(403)).contains("expired");
    }

    @Test
    void aCallerWithNoCertificateOrAForeignOneGetsNoAnswer() throws Exception {
        SSLContext anonymous = SSLContext.getInstance("TLSv1.3");
        anonymous.init(null, new TrustManager[] {Identities.CALLER.trustManager()}, null);

        for (SSLContext identity :
                List.of(anonymous, Identities.foreign(Identities.CALLER_ID).jdkContext())) {
            for (InetSocketAddress listener :
                    List.of(gateway().address(), gateway().connectAddress())) {
                assertThatThrownBy(() ->
                                reach(listener, Version.HTTP1, identity).get().read())
                        .isInstanceOfAny(SSLException.class, SocketException.class, EOFException.class);
            }
        }

        assertThat(dialled).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("ports")
    void aWorkerWithAnotherIdentityIsSentNothing(WorkerPort port) throws Exception {
        use(port);
        first.tls = second.tls;

        assertTheFirstWorkerIsPassedOver();
    }

    @ParameterizedTest
    @MethodSource("ports")
    void aWorkerWithTheRightNameFromAForeignRootIsSentNothing(WorkerPort port) throws Exception {
        use(port);
        first.tls = Identities.foreign(FIRST_ID).jdkContext();

        assertTheFirstWorkerIsPassedOver();
    }

    @ParameterizedTest
    @MethodSource("ports")
    void aPooledConnectionDoesNotServeABindingThatExpectsAnotherIdentityAtItsAddress(WorkerPort port) throws Exception {
        use(port);
        Caller caller = caller(Version.HTTP1);
        serveOne(caller, first, ACTOR, 80);
        Binding old = first.hosting(ACTOR);

        bindings.warm(new Binding(ACTOR, old.uid(), 2, first.address, SECOND_ID));
        first.tls = second.tls;

        serveOne(caller, first, ACTOR, 80);
        assertThat(dialled).hasSize(2);
    }

    private void assertTheFirstWorkerIsPassedOver() throws IOException {
        bindings.place(second.hosting(ACTOR));
        Call call = caller(Version.HTTP1).post("private");

        assertThat(receivedBy(first)).isEmpty();

        Delivery delivery = second.receive(ACTOR);
        delivery.answer(delivery.body());
        call.assertAnswered("private");
        assertEvicted(first, Eviction.UNREACHABLE);
    }

    private static String receivedBy(ScriptedWorker worker) throws IOException {
        try {
            return rest(worker.acceptTls("http/1.1"));
        } catch (SSLException | SocketException refusedInTheHandshake) {
            return "";
        }
    }
}
