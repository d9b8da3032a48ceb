package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http2.Http2Error;
import io.sluice.api.name.ActorName;
import io.sluice.pep.ingress.Caller.Call;
import io.sluice.pep.ingress.ScriptedBindings.Evicted;
import io.sluice.pep.ingress.ScriptedWorker.Delivery;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A worker whose CONNECT port speaks HTTP/2. One caller makes every request, so all are on one event loop. */
class SharedConnectionTest extends IngressFixture {
    private Caller caller;
    private Caller neighbours;
    private Http2Peer carrier;
    private Http2Stream toActor;

    @BeforeEach
    void hostBoth() {
        bindings.warm(first.hosting(NEIGHBOUR));
    }

    @Test
    void actorsThatAreAskedForAtOnceShareOneHandshakeAndEachHasItsOwnStream() throws Exception {
        connect();
        Call call = caller.get();
        Call other = neighbours.get();
        carrier = Http2Peer.server(first.acceptTls("h2"));
        toActor = acceptTunnel(ACTOR);
        Http2Stream toNeighbour = acceptTunnel(NEIGHBOUR);

        receive(toNeighbour, NEIGHBOUR).answer("two");
        receive(toActor, ACTOR).answer("one");

        call.assertAnswered("one");
        other.assertAnswered("two");
        assertServedOn(toNeighbour, neighbours, NEIGHBOUR);
        assertServedOn(toActor, caller, ACTOR);
        assertThat(dialled).hasSize(1);
    }

    @Test
    void aWorkerWithoutHttp2GetsAConnectionForEachOfThem() throws Exception {
        connect();
        Call call = caller.get();
        Call other = neighbours.get();

        first.receive(ACTOR).answer("one");
        first.receive(NEIGHBOUR).answer("two");

        call.assertAnswered("one");
        other.assertAnswered("two");
    }

    @Test
    void aSuspendCutsOnlyThatActorAndItsPostIsNeverSentAgain() throws Exception {
        warmUp();
        Call other = caller.get();
        Delivery spared = receive(toActor, ACTOR);
        Call call = neighbours.post("pay");
        Http2Stream cut = acceptTunnel(NEIGHBOUR);
        assertThat(receive(cut, NEIGHBOUR).body()).isEqualTo("pay");

        cut.reset(Http2Error.CANCEL);

        call.assertRefused(502);
        spared.answer("still here");
        other.assertAnswered("still here");
        assertThat(bindings.evictions).containsExactly(new Evicted(first.hosting(NEIGHBOUR), Eviction.RESET));
        assertThat(dialled).hasSize(1);
    }

    @Test
    void theConnectionOutlastsItsLastTunnel() throws Exception {
        warmUp();
        toActor.reset(Http2Error.CANCEL);
        carrier.ping();

        Call call = neighbours.get();

        receive(acceptTunnel(NEIGHBOUR), NEIGHBOUR).answer("no handshake");
        call.assertAnswered("no handshake");
        assertThat(dialled).hasSize(1);
    }

    @Test
    void aLostConnectionReplaysAGetButNotAPost() throws Exception {
        warmUp();
        Call get = caller.get();
        receive(toActor, ACTOR);
        Call post = neighbours.post("pay");
        assertThat(receive(acceptTunnel(NEIGHBOUR), NEIGHBOUR).body()).isEqualTo("pay");

        carrier.wire().reset();

        post.assertRefused(502);
        first.receive(ACTOR).answer("again");
        get.assertAnswered("again");
        assertThat(dialled).hasSize(2);
    }

    @Test
    void aStaleAnswerToTheConnectSendsEvenAPostToTheNewWorker() throws Exception {
        warmUp();
        bindings.place(second.hosting(NEIGHBOUR));
        Call call = neighbours.post("once");

        Http2Stream refused =
                awaitConnect(NEIGHBOUR).sendHeaders(List.of(":status: 421", "x-ate-assignment-stale: true"), false);

        Delivery delivery = second.receive(NEIGHBOUR);
        delivery.answer(delivery.body());
        call.assertAnswered("once");
        refused.wire().assertIsResetWithNothingSent();
        assertServedOn(toActor, caller, ACTOR);
    }

    @Test
    void anActorCanNeitherClaimToBeStaleNorAnswerAheadOfARequest() throws Exception {
        warmUp();
        Call call = neighbours.post("once");
        Http2Stream forger = acceptTunnel(NEIGHBOUR);
        receive(forger, NEIGHBOUR).body();

        forger.send(ScriptedWorker.NOT_HERE);
        assertThat(call.assertRefused(421)).isEqualTo("gone");
        forger.send("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nforged");

        assertThat(forger.awaitReset()).isEqualTo(Http2Error.CANCEL);
        assertServedOn(toActor, caller, ACTOR);
        assertCacheUndisturbed();
    }

    @Test
    void anActorThatLeavesTheWindowFullDoesNotStallItsNeighbour() throws Exception {
        warmUp(true);
        String body = text(30_000);
        Call other = neighbours.post(text(40_000));
        Delivery unread = receive(acceptTunnel(NEIGHBOUR), NEIGHBOUR);
        // The test takes it off the wire, but no credit goes back.
        unread.body();
        unread.answer("unread");
        other.assertAnswered("unread");

        Call upload = caller.begin("PUT", body.length()).send(body).end();

        Delivery delivery = first.receive(ACTOR);
        assertThat(delivery.body()).isEqualTo(body);
        delivery.answer("stored");
        upload.assertAnswered("stored");
        assertCacheUndisturbed();
    }

    @Test
    void aBodyOfUnknownLengthNeverShares() throws Exception {
        warmUp();

        Call call = caller.begin("POST", Caller.UNBOUNDED).send("any amount").end();

        Delivery delivery = first.receive(ACTOR);
        delivery.answer(delivery.body());
        call.assertAnswered("any amount");
    }

    @Test
    void aConnectionThatFallsSilentIsGivenUpForANewOne() throws Exception {
        config = config.withTimeouts(new IngressTimeouts(HOUR, HOUR, BRIEF, HOUR, HOUR));
        connect();
        Call call = caller.post("once");
        carrier = Http2Peer.server(first.acceptTls("h2"));

        Delivery delivery = first.receive(ACTOR);
        delivery.answer(delivery.body());

        call.assertAnswered("once");
        assertThat(carrier.awaitEnd()).isInstanceOf(EOFException.class);
        assertCacheUndisturbed();
    }

    private void connect() throws IOException {
        caller = caller(Version.HTTP2);
        neighbours = caller.naming(NEIGHBOUR);
    }

    private void warmUp() throws IOException {
        warmUp(false);
    }

    /** Leaves an idle tunnel to {@link #ACTOR}. */
    private void warmUp(boolean narrowWindow) throws IOException {
        connect();
        Call call = caller.get();
        Wire connection = first.acceptTls("h2");
        carrier = narrowWindow ? Http2Peer.narrowServer(connection) : Http2Peer.server(connection);
        toActor = acceptTunnel(ACTOR);
        receive(toActor, ACTOR).answer("warm");
        call.assertAnswered("warm");
    }

    private Http2Stream awaitConnect(ActorName actor) throws IOException {
        Http2Stream stream = carrier.accept();
        assertThat(stream.readHeaders().fields())
                .containsExactlyInAnyOrder(":method: CONNECT", ":authority: actor:80", "ate-target-actor: " + actor);
        return stream;
    }

    private Http2Stream acceptTunnel(ActorName actor) throws IOException {
        return awaitConnect(actor).sendHeaders(List.of(":status: 200"), false);
    }

    private Delivery receive(Http2Stream tunnel, ActorName actor) throws IOException {
        return first.receiveOn(tunnel.wire(), actor, 80);
    }

    private void assertServedOn(Http2Stream tunnel, Caller from, ActorName actor) throws IOException {
        Call call = from.get();
        receive(tunnel, actor).answer("from " + actor);
        call.assertAnswered("from " + actor);
    }
}
