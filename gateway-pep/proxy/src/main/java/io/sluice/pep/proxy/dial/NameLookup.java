package io.sluice.pep.proxy.dial;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.util.List;

/** Turns a host into its addresses. */
public interface NameLookup {
    /** Called on {@code loop}, with a lowercase name that has no trailing dot. Addresses come best first. */
    Future<List<InetAddress>> resolve(EventLoop loop, String name);
}
