package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.pep.ingress.routing.Binding;
import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import io.sluice.tls.AllowList;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** A worker that a test drives step by step. It checks that each request keeps to the protocol of its kind of port. */
final class ScriptedWorker implements AutoCloseable {
    static final String ACTOR_HEADER = "ate-target-actor";
    static final String PORT_HEADER = "x-ate-target-port";
    static final String STALE_HEADER = "x-ate-assignment-stale";
    static final String NOT_HERE =
            "HTTP/1.1 421 Misdirected Request\r\nX-Ate-Assignment-Stale: true\r\nContent-Length: 4\r\n\r\ngone";

    /** A request whose head has reached the Actor. */
    record Delivery(Wire wire, Head head) {
        String body() throws IOException {
            return head.readBody(wire);
        }

        /** Returns the connection, which the gateway may use again. */
        Wire answer(String body) throws IOException {
            return wire.send("HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body);
        }
    }

    /** A gRPC call whose headers have reached the Actor. */
    record GrpcDelivery(Http2Stream stream, Head head) {}

    private static final Uid UID = Uid.random();

    /** From a documentation range: only the test's dialer knows the way to it. */
    final InetAddress address;

    final String spiffeId;
    SSLContext tls;
    WorkerPort port = WorkerPort.CONNECT;

    private final ServerSocket listener = new ServerSocket(0, 64, InetAddress.getLoopbackAddress());
    private final List<Wire> wires = new CopyOnWriteArrayList<>();

    ScriptedWorker(String address, String spiffeId, SSLContext tls) throws IOException {
        this.address = InetAddresses.forString(address);
        this.spiffeId = spiffeId;
        this.tls = tls;
        listener.setSoTimeout(Wire.TIMEOUT_MILLIS);
    }

    InetSocketAddress listening() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    Binding hosting(ActorName actor) {
        return new Binding(actor, UID, 1, address, spiffeId);
    }

    boolean tunnels() {
        return port.equals(WorkerPort.CONNECT);
    }

    Wire acceptTcp() throws IOException {
        Socket socket = listener.accept();
        Wire wire = new Wire(socket, socket);
        wires.add(wire);
        return wire;
    }

    /** Takes HTTP/2 whenever it is offered, except on a CONNECT port that is expected to speak HTTP/1.1. */
    Wire acceptTls(String expectedProtocol) throws IOException {
        boolean speaksHttp2 = !tunnels() || expectedProtocol.equals("h2");
        Wire tcp = acceptTcp();
        SSLSocket socket = tcp.layerTls(tls, "gateway");
        socket.setUseClientMode(false);
        socket.setNeedClientAuth(true);
        socket.setHandshakeApplicationProtocolSelector(
                (_, offered) -> speaksHttp2 && offered.contains("h2") ? "h2" : "http/1.1");
        socket.startHandshake();
        assertThat(socket.getApplicationProtocol().isEmpty() ? "http/1.1" : socket.getApplicationProtocol())
                .isEqualTo(expectedProtocol);
        X509Certificate client = (X509Certificate) socket.getSession().getPeerCertificates()[0];
        assertThat(AllowList.of(List.of(Identities.ROUTER_ID)).allows(client))
                .as("the gateway presents the router's identity")
                .isTrue();
        return tcp.through(socket);
    }

    /** A new connection, taken as far as where requests for that Actor and port come. */
    Wire accept(ActorName actor, int actorPort) throws IOException {
        Wire wire = acceptTls("http/1.1");
        if (tunnels()) {
            Head connect = Head.read(wire);
            assertThat(connect.firstLine()).isEqualTo("CONNECT actor:" + actorPort + " HTTP/1.1");
            assertThat(connect.values(ACTOR_HEADER)).containsExactly(actor.toString());
            wire.send("HTTP/1.1 200 OK\r\n\r\n");
        }
        return wire;
    }

    Delivery receive(ActorName actor) throws IOException {
        return receive(actor, 80);
    }

    Delivery receive(ActorName actor, int actorPort) throws IOException {
        return receiveOn(accept(actor, actorPort), actor, actorPort);
    }

    Delivery receiveOn(Wire wire, ActorName actor, int actorPort) throws IOException {
        return new Delivery(wire, addressed(Head.read(wire), actor, actorPort));
    }

    GrpcDelivery receiveGrpc(ActorName actor, int actorPort) throws IOException {
        return receiveGrpcOn(
                Http2Peer.server(tunnels() ? accept(actor, actorPort) : acceptTls("h2")), actor, actorPort);
    }

    GrpcDelivery receiveGrpcOn(Http2Peer connection, ActorName actor, int actorPort) throws IOException {
        Http2Stream stream = connection.accept();
        return new GrpcDelivery(stream, addressed(Head.of(stream.readHeaders()), actor, actorPort));
    }

    /** Reads the whole of a new connection's first message, be it a CONNECT or the request, and sends {@code reply}. */
    Wire refuse(String reply) throws IOException {
        Wire wire = acceptTls("http/1.1");
        Head.read(wire).readBody(wire);
        return wire.send(reply);
    }

    Wire turnAway() throws IOException {
        return refuse(NOT_HERE);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Wire wire : wires) {
            wire.close();
        }
    }

    private Head addressed(Head head, ActorName actor, int actorPort) {
        assertThat(head.values(ACTOR_HEADER)).isEqualTo(tunnels() ? List.of() : List.of(actor.toString()));
        assertThat(head.values(PORT_HEADER)).isEqualTo(tunnels() ? List.of() : List.of(String.valueOf(actorPort)));
        return head;
    }
}
