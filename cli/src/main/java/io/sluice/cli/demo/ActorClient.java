package io.sluice.cli.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.net.HostAndPort;
import io.sluice.tls.MutualTls;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.time.Duration;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/** Uses an egress gateway as an Actor does, on the JDK's blocking sockets, which share no code with the gateway. */
public final class ActorClient {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final int MAX_HEAD_BYTES = 8192;

    private final HostAndPort gateway;
    private final SSLSocketFactory sockets;

    /** The gateway answered a CONNECT with something other than 200. */
    public static final class RefusedException extends IOException {
        private static final long serialVersionUID = 1L;

        private final int status;

        RefusedException(int status, String reason) {
            super(status + " " + reason);
            this.status = status;
        }

        public int status() {
            return status;
        }
    }

    /** Connects with the Actor's certificate in {@code tls}, whose roots verify the gateway and the origins. */
    public ActorClient(HostAndPort gateway, MutualTls tls) {
        this.gateway = gateway;
        this.sockets = tls.jdkContext().getSocketFactory();
    }

    /** Opens a tunnel, in which nothing has been said yet. */
    public Socket connect(HostAndPort origin) throws IOException {
        Socket connection = new Socket(gateway.getHost(), gateway.getPort());
        try {
            connection.setTcpNoDelay(true);
            connection.setSoTimeout((int) PATIENCE.toMillis());
            Socket tunnel = startTls(connection, gateway);
            int status = exchange(tunnel, "CONNECT " + origin, origin, "");
            if (status != 200) {
                throw new RefusedException(
                        status, readUntil("\n", tunnel.getInputStream()).strip());
            }
            return tunnel;
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    /** Sends a GET through a new tunnel, and returns that tunnel at the start of a 200 response's body. */
    public Socket get(HostAndPort origin, boolean overTls, String path) throws IOException {
        Socket tunnel = connect(origin);
        try {
            Socket inner = overTls ? startTls(tunnel, origin) : tunnel;
            int status = exchange(inner, "GET " + path, origin, "Connection: close\r\n");
            if (status != 200) {
                throw new RefusedException(status, "from inside the tunnel");
            }
            return inner;
        } catch (IOException e) {
            tunnel.close();
            throw e;
        }
    }

    /** Reads text up to and including {@code end}, a byte at a time so that nothing after it is consumed. */
    public static String readUntil(String end, InputStream in) throws IOException {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(end, text.length() - end.length()) < 0) {
            int next = in.read();
            if (next < 0 || text.length() == MAX_HEAD_BYTES) {
                throw new EOFException("the answer broke off, or is too long");
            }
            text.append((char) next);
        }
        return text.toString();
    }

    private Socket startTls(Socket transport, HostAndPort server) throws IOException {
        SSLSocket socket = (SSLSocket) sockets.createSocket(transport, server.getHost(), server.getPort(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }

    private static int exchange(Socket socket, String request, HostAndPort host, String headers) throws IOException {
        socket.getOutputStream()
                .write((request + " HTTP/1.1\r\nHost: " + host + "\r\n" + headers + "\r\n").getBytes(ISO_8859_1));
        return Integer.parseInt(readUntil("\r\n\r\n", socket.getInputStream()).split(" ", 3)[1]);
    }
}
