package io.sluice.pep.ingress;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pep.testing.Http2Peer;
import io.sluice.pep.testing.Http2Stream;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A caller's connection to the gateway, in either HTTP version. {@code http2} is null for HTTP/1.1. */
record Caller(Wire wire, Http2Peer http2, List<String> routing) {
    /** The length of a body that announces none. */
    static final int UNBOUNDED = -1;

    record Reply(Head head, String body) {
        int status() {
            return head.status();
        }
    }

    /** One request. {@code stream} is null for HTTP/1.1, and {@code wire} carries the bodies. */
    record Call(Wire wire, Http2Stream stream, boolean chunked) {
        Call send(String piece) throws IOException {
            wire.send(chunked ? Integer.toHexString(piece.length()) + "\r\n" + piece + "\r\n" : piece);
            return this;
        }

        Call end() throws IOException {
            if (stream != null) {
                stream.end();
            } else if (chunked) {
                wire.send("0\r\n\r\n");
            }
            return this;
        }

        Head readHead() throws IOException {
            return stream == null ? Head.read(wire) : Head.of(stream.readHeaders());
        }

        Reply read() throws IOException {
            Head head = readHead();
            return new Reply(head, stream == null ? head.readBody(wire) : stream.readBody());
        }

        void assertAnswered(String body) throws IOException {
            Reply reply = read();
            assertThat(reply.status()).as(reply.body()).isEqualTo(200);
            assertThat(reply.body()).isEqualTo(body);
            assertThat(reply.head().values(ScriptedWorker.STALE_HEADER)).isEmpty();
        }

        /** Returns the reason that was given. */
        String assertRefused(int status) throws IOException {
            Reply reply = read();
            assertThat(reply.status()).as(reply.body()).isEqualTo(status);
            assertThat(reply.head().values(ScriptedWorker.STALE_HEADER)).isEmpty();
            assertThat(reply.body().strip()).isNotEmpty().hasLineCount(1);
            return reply.body();
        }
    }

    /** The same connection, with other routing headers on its requests. */
    Caller naming(Object... actors) {
        return new Caller(
                wire,
                http2,
                Stream.of(actors)
                        .map(actor -> ScriptedWorker.ACTOR_HEADER + ": " + actor)
                        .toList());
    }

    Call get(String... fields) throws IOException {
        return open("GET", List.of(fields), true, false);
    }

    Call post(String body) throws IOException {
        return begin("POST", body.length()).send(body).end();
    }

    /** Sends a request's head, and leaves its body to the test. */
    Call begin(String method, int length, String... fields) throws IOException {
        List<String> all = new ArrayList<>(List.of(fields));
        boolean chunked = length == UNBOUNDED && http2 == null;
        if (length != UNBOUNDED) {
            all.add("content-length: " + length);
        } else if (chunked) {
            all.add("transfer-encoding: chunked");
        }
        return open(method, all, false, chunked);
    }

    Call beginGrpc() throws IOException {
        return begin("POST", UNBOUNDED, "content-type: application/grpc", "te: trailers");
    }

    Call connect(String authority) throws IOException {
        if (http2 == null) {
            return sendHead("CONNECT " + authority, authority, routing, false);
        }
        return sendHeaders(List.of(":method: CONNECT", ":authority: " + authority), routing, false);
    }

    private Call open(String method, List<String> more, boolean ends, boolean chunked) throws IOException {
        List<String> fields = Stream.concat(routing.stream(), more.stream()).toList();
        if (http2 == null) {
            return sendHead(method + " /cart?item=1", "shop.test", fields, chunked);
        }
        return sendHeaders(
                List.of(":method: " + method, ":scheme: https", ":authority: shop.test", ":path: /cart?item=1"),
                fields,
                ends);
    }

    private Call sendHead(String request, String host, List<String> fields, boolean chunked) throws IOException {
        StringBuilder head = new StringBuilder(request + " HTTP/1.1\r\nHost: " + host + "\r\n");
        fields.forEach(field -> head.append(field).append("\r\n"));
        return new Call(wire.send(head + "\r\n"), null, chunked);
    }

    private Call sendHeaders(List<String> pseudo, List<String> fields, boolean ends) throws IOException {
        Http2Stream stream =
                http2.open(Stream.concat(pseudo.stream(), fields.stream()).toList(), ends);
        return new Call(stream.wire(), stream, false);
    }
}
