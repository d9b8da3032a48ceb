package io.sluice.embedded;

import java.net.InetSocketAddress;

/** The one address that embedded servers listen on and advertise. They have no authentication. */
final class Loopback {
    private static final String HOST = "127.0.0.1";

    private Loopback() {}

    @SuppressWarnings(
            "AddressSelection") // It must be the address that is advertised, whichever family the JVM prefers.
    static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    static String hostAndPort(int port) {
        return HOST + ":" + port;
    }
}
