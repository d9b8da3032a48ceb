package io.sluice.pep.proxy.dial;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.net.InetSocketAddress;
import java.util.List;

/** Opens connections to addresses that are already resolved. */
public interface Dialer {
    /** Called on {@code loop}, where the tunnel will live too. Cancelling the future abandons the attempt. */
    Future<Tunnel> dial(EventLoop loop, InetSocketAddress address);

    /** Dials one address after another, of at least one, until one accepts. Fails as the last one did. */
    default Future<Tunnel> dialAny(EventLoop loop, List<InetSocketAddress> addresses) {
        Future<Tunnel> first = dial(loop, addresses.getFirst());
        if (addresses.size() == 1) {
            return first;
        }
        return Steps.recover(
                loop, first, refused -> dialAny(loop, addresses.subList(1, addresses.size())), Tunnel::reset);
    }
}
