package io.sluice.pep.proxy.dial;

import io.netty.channel.EventLoop;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.resolver.dns.DefaultDnsCache;
import io.netty.resolver.dns.DnsCacheEntry;
import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.DnsNameResolverChannelStrategy;
import io.netty.resolver.dns.DnsServerAddressStreamProvider;
import io.netty.resolver.dns.NoopAuthoritativeDnsServerCache;
import io.netty.resolver.dns.NoopDnsCnameCache;
import io.netty.util.concurrent.Future;
import io.sluice.pep.proxy.tunnel.Transport;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Looks names up in the system's hosts file and then in DNS. Each event loop has a resolver of its own, which holds a
 * socket only during a lookup, so there is nothing to close.
 */
public final class DnsLookup implements NameLookup {
    private static final int MAX_TTL_SECONDS = 300;
    private static final int MAX_CACHED_ADDRESSES = 10_000;
    private static final int MAX_SHARED_LOOKUPS = 1024;

    private final DnsServerAddressStreamProvider servers;
    private final Map<EventLoop, DnsNameResolver> resolvers = new ConcurrentHashMap<>();

    public DnsLookup(DnsServerAddressStreamProvider servers) {
        this.servers = servers;
    }

    @Override
    public Future<List<InetAddress>> resolve(EventLoop loop, String name) {
        return resolvers.computeIfAbsent(loop, this::newResolver).resolveAll(name);
    }

    private DnsNameResolver newResolver(EventLoop loop) {
        return new DnsNameResolverBuilder(loop)
                .nameServerProvider(servers)
                .datagramChannelFactory(Transport::newDatagramSocket)
                .socketChannelFactory(Transport::newSocket)
                // A fresh source port for each lookup makes an answer hard to forge.
                .datagramChannelStrategy(DnsNameResolverChannelStrategy.ChannelPerResolution)
                // With a search list, the name that was authorized could stand for a longer one that was not.
                .searchDomains(List.of())
                .consolidateCacheSize(MAX_SHARED_LOOKUPS)
                .resolveCache(new BoundedCache())
                .cnameCache(NoopDnsCnameCache.INSTANCE)
                .authoritativeDnsServerCache(NoopAuthoritativeDnsServerCache.INSTANCE)
                .build();
    }

    /** Netty's cache has no size limit, and a wildcard rule lets a peer invent names. Confined to one event loop. */
    private static final class BoundedCache extends DefaultDnsCache {
        private int added;

        BoundedCache() {
            super(0, MAX_TTL_SECONDS, 0);
        }

        @Override
        public DnsCacheEntry cache(String name, DnsRecord[] additional, InetAddress address, long ttl, EventLoop loop) {
            if (++added > MAX_CACHED_ADDRESSES) {
                added = 0;
                clear();
            }
            return super.cache(name, additional, address, ttl, loop);
        }
    }
}
