package io.sluice.pep.egress.intercept;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.api.InvalidInputException;
import io.sluice.api.rule.Host;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Credential;
import io.sluice.tls.ReloadingFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets the gateway answer an Actor's TLS handshake in an origin's name, with a short-lived leaf from the interception
 * CA. Safe for any thread: signing is done on a thread of its own, and the lock is never held over it.
 *
 * <p>Under a wildcard rule an Actor can invent names without end, so the leaves kept and the names waiting are both
 * limited.
 */
public final class Interceptor implements MeterBinder, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Interceptor.class);
    private static final int KEY_CERT_SIGN_BIT = 5;

    /**
     * @param leaves beyond this many, the one unused for longest is dropped
     * @param waitingNames beyond this many, a name with no leaf fails at once
     */
    record Limits(int leaves, int waitingNames) {
        static final Limits DEFAULT = new Limits(4096, 1024);
    }

    private record Waiter(EventLoop loop, Promise<SslContext> promise) {}

    private final Supplier<CertificateAuthority> authority;
    private final InstantSource clock;
    private final Limits limits;
    private final ExecutorService minter;
    private final AtomicLong minted = new AtomicLong();

    // Both confined to the minting thread.
    private final Mint mint;
    private boolean failing;

    // All guarded by this. The cache owns one reference to each context, and a hit takes another under the same lock.
    private final Map<Host, Leaf> leaves = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Host, List<Waiter>> waiting = new HashMap<>();
    private CertificateAuthority issuerOfLeaves;
    private boolean closed;

    Interceptor(Supplier<CertificateAuthority> authority, InstantSource clock, Limits limits, ExecutorService minter) {
        this.authority = authority;
        this.clock = clock;
        this.limits = limits;
        this.minter = minter;
        this.mint = new Mint(clock.instant());
        this.issuerOfLeaves = authority.get();
    }

    /**
     * Reads the CA's key and certificates now, and again within a second of a change.
     *
     * @throws InvalidInputException if the file does not hold a CA that can sign today
     */
    public static Interceptor load(Path caBundle) {
        return start(ReloadingFile.watch(caBundle, Interceptor::read));
    }

    public static Interceptor of(CertificateAuthority ca) {
        return start(() -> ca);
    }

    /**
     * A server context with a leaf for that name, which offers h2 and http/1.1 and asks for no client certificate.
     * Completes on {@code loop}, in a later task. Make the handler in a listener: once listeners have run, the context
     * lasts only while the cache or a handler holds it.
     */
    public Future<SslContext> contextFor(EventLoop loop, Host serverName) {
        Waiter waiter = new Waiter(loop, loop.newPromise());
        Instant now = clock.instant();
        synchronized (this) {
            if (closed) {
                return loop.newFailedFuture(new SSLException("the gateway is stopping"));
            }
            followAuthority();
            Leaf leaf = leaves.get(serverName);
            if (leaf == null || !now.isBefore(leaf.renewAt())) {
                order(serverName);
            }
            if (leaf != null && now.isBefore(leaf.retireAt())) {
                lend(leaf, waiter);
            } else if (waiting.containsKey(serverName)) {
                waiting.get(serverName).add(waiter);
            } else {
                return loop.newFailedFuture(new SSLException("too many names are waiting for a certificate"));
            }
        }
        return waiter.promise();
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        FunctionCounter.builder("sluice.egress.leaves.minted", minted, AtomicLong::get)
                .description("Certificates issued for intercepted names")
                .register(registry);
        Gauge.builder("sluice.egress.intercept.ca.remaining", this, Interceptor::secondsUntilCaExpires)
                .description("Time until the interception CA expires")
                .baseUnit("seconds")
                .register(registry);
    }

    /** Fails the callers that are waiting. Sessions that have begun are not affected. */
    @Override
    public synchronized void close() {
        closed = true;
        minter.shutdownNow();
        waiting.values().forEach(waiters -> fail(waiters, new SSLException("the gateway is stopping")));
        waiting.clear();
        dropLeavesBeyond(0);
    }

    private static Interceptor start(Supplier<CertificateAuthority> authority) {
        // Its queue holds one task for each waiting name.
        ExecutorService minter = Executors.newSingleThreadExecutor(new DefaultThreadFactory("sluice-mint", true));
        return new Interceptor(authority, InstantSource.system(), Limits.DEFAULT, minter);
    }

    private static CertificateAuthority read(Path bundle) {
        Credential credential = Credential.read(bundle);
        boolean[] usage = credential.leaf().getKeyUsage();
        if (credential.leaf().getBasicConstraints() < 0 || (usage != null && !usage[KEY_CERT_SIGN_BIT])) {
            throw new InvalidInputException(bundle.toString(), "the first certificate is not a CA");
        }
        CertificateAuthority ca = CertificateAuthority.of(credential);
        if (Mint.expiry(ca).isBefore(Instant.now())) {
            throw new InvalidInputException(bundle.toString(), "the CA expired at " + Mint.expiry(ca));
        }
        return ca;
    }

    private double secondsUntilCaExpires() {
        return (double)
                Duration.between(clock.instant(), Mint.expiry(authority.get())).toSeconds();
    }

    private void followAuthority() {
        CertificateAuthority current = authority.get();
        if (!current.equals(issuerOfLeaves)) {
            issuerOfLeaves = current;
            dropLeavesBeyond(0);
        }
    }

    /** Has a leaf minted, unless one is on its way or too many are. */
    private void order(Host name) {
        if (waiting.size() < limits.waitingNames() && waiting.putIfAbsent(name, new ArrayList<>()) == null) {
            minter.execute(() -> fulfil(name));
        }
    }

    private void fulfil(Host name) {
        try {
            CertificateAuthority issuer = authority.get();
            Leaf leaf = mint.leaf(issuer, name, clock.instant());
            minted.incrementAndGet();
            failing = false;
            store(name, leaf, issuer);
        } catch (SSLException | RuntimeException e) {
            if (!failing) {
                failing = true;
                LOG.warn("Cannot issue certificates for intercepted TLS: {}", e.getMessage());
            }
            fail(takeWaiters(name), e);
        }
    }

    private synchronized void store(Host name, Leaf leaf, CertificateAuthority issuer) {
        takeWaiters(name).forEach(waiter -> lend(leaf, waiter));
        followAuthority();
        // A leaf whose CA was replaced while it was being signed serves only those who asked before then.
        Leaf spare = !closed && issuer.equals(issuerOfLeaves) ? leaves.put(name, leaf) : leaf;
        if (spare != null) {
            ReferenceCountUtil.release(spare.context());
        }
        dropLeavesBeyond(limits.leaves());
    }

    private synchronized List<Waiter> takeWaiters(Host name) {
        return Objects.requireNonNullElse(waiting.remove(name), List.of());
    }

    private void dropLeavesBeyond(int limit) {
        for (Iterator<Leaf> oldest = leaves.values().iterator(); leaves.size() > limit; oldest.remove()) {
            ReferenceCountUtil.release(oldest.next().context());
        }
    }

    /** Holds the context over the waiter's listeners, so that an eviction cannot free it before it has a handler. */
    private static void lend(Leaf leaf, Waiter waiter) {
        SslContext context = ReferenceCountUtil.retain(leaf.context());
        boolean accepted = onLoop(waiter, () -> {
            waiter.promise().trySuccess(context);
            ReferenceCountUtil.release(context);
        });
        if (!accepted) {
            ReferenceCountUtil.release(context);
        }
    }

    private static void fail(List<Waiter> waiters, Exception cause) {
        waiters.forEach(waiter -> onLoop(waiter, () -> waiter.promise().tryFailure(cause)));
    }

    /** False if the loop has stopped, and the waiter's tunnel with it. */
    private static boolean onLoop(Waiter waiter, Runnable task) {
        try {
            waiter.loop().execute(task);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }
}
