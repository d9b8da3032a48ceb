package io.sluice.pep.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** One end of a connection, an Actor's or an origin's, that a test drives byte by byte with the JDK's own sockets. */
public final class Wire implements AutoCloseable {
    public static final int TIMEOUT_MILLIS = 15_000;
    private static final Pattern CONTENT_LENGTH = Pattern.compile("(?i)\r\ncontent-length: (\\d+)\r\n");

    /** An HTTP message. */
    public record Message(String head, String body) {
        public int status() {
            return Integer.parseInt(head.substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
        }
    }

    private final Socket tcp;
    private final Socket socket;
    private final InputStream in;

    /** {@code socket} is {@code tcp} itself, or TLS on top of it. */
    public Wire(Socket tcp, Socket socket) throws IOException {
        this.tcp = tcp;
        this.socket = socket;
        tcp.setSoTimeout(TIMEOUT_MILLIS);
        tcp.setTcpNoDelay(true);
        this.in = new BufferedInputStream(socket.getInputStream());
    }

    /** Runs TLS inside this connection, which must have nothing unread. The handshake is left to the caller. */
    public SSLSocket layerTls(SSLContext context, String peerName) throws IOException {
        return (SSLSocket) context.getSocketFactory().createSocket(socket, peerName, 0, false);
    }

    /** The same connection, seen through what {@link #layerTls} returned. */
    public Wire through(SSLSocket tls) throws IOException {
        return new Wire(tcp, tls);
    }

    public InputStream in() {
        return in;
    }

    public OutputStream out() throws IOException {
        return socket.getOutputStream();
    }

    public Wire send(String text) throws IOException {
        return send(text.getBytes(ISO_8859_1));
    }

    public Wire send(byte[] bytes) throws IOException {
        out().write(bytes);
        return this;
    }

    /** Sends a FIN, or under TLS a close_notify with no FIN behind it. */
    public void endOutput() throws IOException {
        socket.shutdownOutput();
    }

    public void reset() throws IOException {
        tcp.setSoLinger(true, 0);
        tcp.close();
    }

    public String read(int length) throws IOException {
        return new String(in.readNBytes(length), ISO_8859_1);
    }

    public String readThrough(String end) throws IOException {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(end, Math.max(0, text.length() - end.length())) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException("the stream ended after: " + text);
            }
            text.append((char) next);
        }
        return text.toString();
    }

    public String readHead() throws IOException {
        return readThrough("\r\n\r\n");
    }

    /** Reads a message whose body, if any, has a Content-Length. */
    public Message readMessage() throws IOException {
        String head = readHead();
        Matcher length = CONTENT_LENGTH.matcher(head);
        return new Message(head, length.find() ? read(Integer.parseInt(length.group(1))) : "");
    }

    /** Reads chunks through the last one, and leaves the trailers unread. */
    public String readChunks() throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (int size = readChunkSize(); size > 0; size = readChunkSize()) {
            body.write(in.readNBytes(size));
            assertThat(read(2)).isEqualTo("\r\n");
        }
        return body.toString(ISO_8859_1);
    }

    public void assertEnds() throws IOException {
        assertThat(in.read()).as("the next byte").isEqualTo(-1);
    }

    /** Whatever was already on its way, the stream must end in a reset, never cleanly. */
    public void assertIsReset() {
        assertThatThrownBy(() -> in.transferTo(OutputStream.nullOutputStream())).hasMessageContaining("reset");
    }

    public void assertIsResetWithNothingSent() {
        assertThatThrownBy(in::read).hasMessageContaining("reset");
    }

    @Override
    public void close() throws IOException {
        tcp.close();
    }

    private int readChunkSize() throws IOException {
        return Integer.parseInt(readThrough("\r\n").strip(), 16);
    }
}
