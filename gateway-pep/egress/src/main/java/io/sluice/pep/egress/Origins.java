package io.sluice.pep.egress;

import com.google.common.net.InetAddresses;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.rule.Host;
import io.sluice.pep.proxy.dial.Dialer;
import io.sluice.pep.proxy.dial.NameLookup;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reaches an authorized host. It looks the name up once, and dials only addresses from that answer that the guard
 * allows, so an answer that changes cannot slip between the check and the dial. Safe for any event loop.
 */
final class Origins {
    private static final Logger log = LoggerFactory.getLogger(Origins.class);

    /** Bounds the wait for a name whose many addresses are all silent. */
    private static final int MAX_ADDRESSES_TRIED = 4;

    /** Each holds a socket until it is answered or times out. */
    private final PendingNames lookups = new PendingNames(256, "DNS");

    private final HostsTable hosts;
    private final NameLookup lookup;
    private final AddressGuard guard;
    private final Dialer dialer;

    Origins(HostsTable hosts, NameLookup lookup, AddressGuard guard, Dialer dialer) {
        this.hosts = hosts;
        this.lookup = lookup;
        this.guard = guard;
        this.dialer = dialer;
    }

    /** Called on {@code loop}. Fails with a {@link DeniedException}. Cancelling it stops the work at any step. */
    Future<Tunnel> connect(EventLoop loop, ActorIdentity actor, Host host, int port) {
        Attempt attempt = new Attempt(loop, host, port);
        Future<List<InetAddress>> answer = resolve(loop, actor, host);
        answer.addListener(resolved -> attempt.onResolved(answer));
        return attempt.outcome;
    }

    private Future<List<InetAddress>> resolve(EventLoop loop, ActorIdentity actor, Host host) {
        List<InetAddress> known =
                host.isAddress() ? List.of(InetAddresses.forString(host.name())) : hosts.addresses(host);
        return known.isEmpty()
                ? lookups.start(actor, host, loop, () -> lookup.resolve(loop, host.name()))
                : loop.newSucceededFuture(known);
    }

    /** Confined to its event loop. */
    private final class Attempt {
        private final EventLoop loop;
        private final Host host;
        private final int port;
        private final Promise<Tunnel> outcome;

        Attempt(EventLoop loop, Host host, int port) {
            this.loop = loop;
            this.host = host;
            this.port = port;
            this.outcome = loop.newPromise();
        }

        void onResolved(Future<List<InetAddress>> answer) {
            if (answer.cause() instanceof DeniedException denial) {
                outcome.tryFailure(denial);
                return;
            }
            if (!answer.isSuccess() || answer.getNow().isEmpty()) {
                log.debug("No address for {}", host, answer.cause());
                fail(Denial.UNRESOLVED, host + " did not resolve");
                return;
            }
            List<InetSocketAddress> allowed = allowed(answer.getNow());
            if (allowed.isEmpty()) {
                fail(Denial.FORBIDDEN_ADDRESS, host + " resolves only to addresses that this gateway never dials");
            } else {
                dial(allowed);
            }
        }

        private List<InetSocketAddress> allowed(List<InetAddress> addresses) {
            try {
                return addresses.stream()
                        .map(address -> new InetSocketAddress(address, port))
                        .filter(guard::allows)
                        .limit(MAX_ADDRESSES_TRIED)
                        .toList();
            } catch (UncheckedIOException e) {
                log.warn("Refusing {}: {}", host, e.getMessage());
                return List.of();
            }
        }

        private void dial(List<InetSocketAddress> addresses) {
            if (!outcome.isDone()) {
                Future<Tunnel> dialled = dialer.dialAny(loop, addresses);
                Steps.follow(Steps.explain(loop, dialled, this::unreachable, Tunnel::reset), outcome, Tunnel::reset);
            }
        }

        private DeniedException unreachable(Throwable cause) {
            log.debug("No connection to {}", host, cause);
            return new DeniedException(Denial.UNREACHABLE, host + " did not accept a connection on port " + port);
        }

        private void fail(Denial denial, String reason) {
            outcome.tryFailure(new DeniedException(denial, reason));
        }
    }
}
