package io.sluice.pep.egress;

import io.micrometer.core.instrument.MeterRegistry;
import io.netty.resolver.dns.DnsServerAddressStreamProviders;
import io.sluice.api.InvalidInputException;
import io.sluice.pep.egress.audit.AuditRecord;
import io.sluice.pep.egress.credential.Credentials;
import io.sluice.pep.egress.intercept.Interceptor;
import io.sluice.pep.egress.intercept.OriginTls;
import io.sluice.pep.proxy.dial.Dialer;
import io.sluice.pep.proxy.dial.DnsLookup;
import io.sluice.pep.proxy.dial.NameLookup;
import io.sluice.pep.proxy.dial.TcpDialer;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.MutualTls;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How an egress gateway runs. Immutable: each {@code with} method returns a changed copy. */
public final class EgressConfig {
    private final InetSocketAddress listen;
    private final MutualTls tls;
    private ActorCertificates actorCertificates = ActorCertificates.DEFAULT;
    private HostsTable hosts = HostsTable.EMPTY;
    private AddressGuard guard = new AddressGuard(Set::of);
    private ConnectionLimits limits = ConnectionLimits.DEFAULT;
    private EgressTimeouts timeouts = EgressTimeouts.DEFAULT;
    private Clock clock = Clock.systemUTC();
    private Pooling pooling = Pooling.DEFAULT;
    private Credentials credentials = Credentials.none();
    private Consumer<AuditRecord> audit = unrecorded -> {};
    private @Nullable Interceptor interceptor;
    private @Nullable OriginTls originTls;
    private @Nullable NameLookup nameLookup;
    private @Nullable Dialer dialer;

    private EgressConfig(InetSocketAddress listen, MutualTls tls) {
        this.listen = listen;
        this.tls = tls;
    }

    /** {@code tls} holds the gateway's own credential, and the roots that issue Actors' certificates. */
    public static EgressConfig of(InetSocketAddress listen, MutualTls tls) {
        return new EgressConfig(listen, tls);
    }

    public EgressConfig withActorCertificates(ActorCertificates format) {
        return with(copy -> copy.actorCertificates = format);
    }

    /**
     * Reads a file in the format of {@code /etc/hosts} now. Its names are not looked up in DNS.
     *
     * @throws InvalidInputException if the file cannot be read
     */
    public EgressConfig withHostsFile(Path file) {
        return with(copy -> copy.hosts = hosts.withFile(file));
    }

    public EgressConfig withHost(String name, InetAddress address) {
        return with(copy -> copy.hosts = hosts.with(name, address));
    }

    /**
     * Lets origins be in a range, or at one address, that would otherwise be refused.
     *
     * @throws InvalidInputException if {@code cidr} is not an address range
     */
    public EgressConfig withAllowedUpstream(String cidr) {
        return with(copy -> copy.guard = guard.allowing(cidr));
    }

    /** Lets an origin be at one port of an address that would otherwise be refused. */
    public EgressConfig withAllowedUpstream(InetSocketAddress exact) {
        return with(copy -> copy.guard = guard.allowing(exact));
    }

    public EgressConfig withTimeouts(EgressTimeouts waits) {
        return with(copy -> copy.timeouts = waits);
    }

    public EgressConfig withPooling(Pooling waits) {
        return with(copy -> copy.pooling = waits);
    }

    /** Without this, {@code https} rules deny. The caller keeps ownership. */
    public EgressConfig withInterceptor(Interceptor leaves) {
        return with(copy -> copy.interceptor = leaves);
    }

    /** Without this, the origins of intercepted requests are verified by the system's roots. */
    public EgressConfig withOriginTls(OriginTls verification) {
        return with(copy -> copy.originTls = verification);
    }

    /** Without this, a request that needs a credential gets 500. The caller keeps ownership. */
    public EgressConfig withCredentials(Credentials sources) {
        return with(copy -> copy.credentials = sources);
    }

    /** {@code log} is called on the event loops, and must not block. */
    public EgressConfig withAudit(Consumer<AuditRecord> log) {
        return with(copy -> copy.audit = log);
    }

    /** A CONNECT beyond this many tunnels gets 503. */
    public EgressConfig withMaxTunnels(int max) {
        return with(copy -> copy.limits = new ConnectionLimits(max, limits.tunnelsPerActor(), limits.handshakes()));
    }

    /** A CONNECT beyond this many tunnels of one Actor gets 503. */
    public EgressConfig withMaxTunnelsPerActor(int max) {
        return with(copy -> copy.limits = new ConnectionLimits(limits.tunnels(), max, limits.handshakes()));
    }

    /** Beyond this many connections that are in their handshake or are being refused, the oldest is closed. */
    public EgressConfig withMaxHandshakes(int max) {
        return with(copy -> copy.limits = new ConnectionLimits(limits.tunnels(), limits.tunnelsPerActor(), max));
    }

    /** The clock by which certificates expire after their handshake. */
    public EgressConfig withClock(Clock wallClock) {
        return with(copy -> copy.clock = wallClock);
    }

    /** Replaces the system's DNS. The hosts given here still come first, and every answer is still checked. */
    public EgressConfig withNameLookup(NameLookup lookup) {
        return with(copy -> copy.nameLookup = lookup);
    }

    /** Replaces plain TCP as the way to reach an address that has passed the check. */
    public EgressConfig withDialer(Dialer replacement) {
        return with(copy -> copy.dialer = replacement);
    }

    InetSocketAddress listen() {
        return listen;
    }

    MutualTls tls() {
        return tls;
    }

    ActorCertificates actorCertificates() {
        return actorCertificates;
    }

    EgressTimeouts timeouts() {
        return timeouts;
    }

    ConnectionLimits limits() {
        return limits;
    }

    Clock clock() {
        return clock;
    }

    Facilities newFacilities(Supplier<Set<InetAddress>> ownAddresses, MeterRegistry registry) {
        Interception interception = interceptor == null
                ? null
                : new Interception(interceptor, originTls != null ? originTls : OriginTls.trusting(List.of()));
        return new Facilities(
                timeouts,
                newOrigins(ownAddresses),
                new OriginPools(pooling),
                interception,
                credentials,
                new Quota(limits, "HTTP/2 requests"),
                new Ledger(new EgressMetrics(registry), audit, clock));
    }

    private Origins newOrigins(Supplier<Set<InetAddress>> ownAddresses) {
        return new Origins(
                hosts,
                nameLookup != null ? nameLookup : new DnsLookup(DnsServerAddressStreamProviders.platformDefault()),
                guard.on(ownAddresses),
                dialer != null ? dialer : new TcpDialer(timeouts.connect(), timeouts.idle()));
    }

    private EgressConfig with(Consumer<EgressConfig> change) {
        EgressConfig copy = new EgressConfig(listen, tls);
        copy.actorCertificates = actorCertificates;
        copy.hosts = hosts;
        copy.guard = guard;
        copy.limits = limits;
        copy.timeouts = timeouts;
        copy.clock = clock;
        copy.pooling = pooling;
        copy.credentials = credentials;
        copy.audit = audit;
        copy.interceptor = interceptor;
        copy.originTls = originTls;
        copy.nameLookup = nameLookup;
        copy.dialer = dialer;
        change.accept(copy);
        return copy;
    }
}
