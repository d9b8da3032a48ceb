package io.sluice.chaos;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.net.HostAndPort;
import io.sluice.cli.demo.ActorClient;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One tunnel to the {@link ClockOrigin}, and what can be learnt through it. Confined to one thread. */
final class Probe implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

    private final Socket tunnel;
    private final InputStream in;

    Probe(ActorClient client, int originPort) throws IOException {
        tunnel = client.connect(HostAndPort.fromParts(Bits.host(0), originPort));
        // A paused gateway may be silent for longer than the bound, and that is not a cut.
        tunnel.setSoTimeout(120_000);
        in = new BufferedInputStream(tunnel.getInputStream());
    }

    /** The number that this tunnel's policy spells. */
    int readNumber() throws IOException {
        int number = 0;
        for (int bit = 0; bit < Bits.COUNT; bit++) {
            request(bit, "/");
            String head = ActorClient.readUntil("\r\n\r\n", in);
            Matcher length = LENGTH.matcher(head);
            in.skipNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
            if (head.startsWith("HTTP/1.1 204")) {
                number |= 1 << bit;
            } else if (!head.startsWith("HTTP/1.1 403")) {
                throw new IOException("neither allowed nor denied: " + head);
            }
        }
        return number;
    }

    /** Starts the endless download, from a host that {@code number} allows. */
    void download(int number) throws IOException {
        request(Integer.numberOfTrailingZeros(number), ClockOrigin.STREAM);
    }

    /** When the origin sent the next piece of the download. */
    long nextTick() throws IOException {
        while (true) {
            // This passes over the head and the chunks' framing.
            Matcher tick = ClockOrigin.TICK.matcher(ActorClient.readUntil("\n", in));
            if (tick.find()) {
                return Long.parseLong(tick.group(1));
            }
        }
    }

    @Override
    public void close() throws IOException {
        tunnel.close();
    }

    private void request(int bit, String path) throws IOException {
        String request = "GET " + path + " HTTP/1.1\r\nHost: " + Bits.host(bit) + "\r\n\r\n";
        tunnel.getOutputStream().write(request.getBytes(US_ASCII));
    }
}
