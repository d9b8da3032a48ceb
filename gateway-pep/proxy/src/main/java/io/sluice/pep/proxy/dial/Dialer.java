package io.sluice.pep.proxy.dial;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.net.InetSocketAddress;

/** Opens connections to addresses that are already resolved. */
public interface Dialer {
    /** Called on {@code loop}, where the tunnel will live too. Cancelling the future abandons the attempt. */
    Future<Tunnel> dial(EventLoop loop, InetSocketAddress address);
}
