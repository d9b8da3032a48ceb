package io.sluice.pep.testing;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketImpl;

/** As much of a socket as {@link Wire} and the JDK's TLS need, over one HTTP/2 stream. */
// Socket's methods are synchronized for its own state, which none of these touch.
@SuppressWarnings("UnsynchronizedOverridesSynchronized")
final class StreamSocket extends Socket {
    private final Http2Stream stream;

    StreamSocket(Http2Stream stream) throws SocketException {
        super((SocketImpl) null);
        this.stream = stream;
    }

    @Override
    public InputStream getInputStream() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return length == 0 ? 0 : stream.read(into, offset, length);
            }
        };
    }

    @Override
    public OutputStream getOutputStream() {
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                stream.write(bytes, offset, length);
            }
        };
    }

    @Override
    public void shutdownOutput() throws IOException {
        stream.end();
    }

    @Override
    public void close() {
        stream.close();
    }

    @Override
    public boolean isConnected() {
        return true;
    }

    @Override
    public int getPort() {
        return 0;
    }

    @Override
    public int getSoTimeout() {
        return Wire.TIMEOUT_MILLIS;
    }

    @Override
    public int getSoLinger() {
        return -1;
    }

    @Override
    public void setSoTimeout(int millis) {}

    @Override
    public void setSoLinger(boolean on, int seconds) {}

    @Override
    public void setTcpNoDelay(boolean on) {}
}
