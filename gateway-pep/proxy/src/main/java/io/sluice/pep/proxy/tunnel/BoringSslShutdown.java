package io.sluice.pep.proxy.tunnel;

import io.netty.handler.ssl.ReferenceCountedOpenSslEngine;
import io.netty.internal.tcnative.SSL;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Sends and detects close_notify in BoringSSL itself. Confined to the engine's event loop.
 *
 * <p>BoringSSL can half-close, but Netty's engine around it cannot: on the peer's close_notify it closes its own output
 * too, which would cut off the reply. It has no setting for this. It does so only once, though, so marking the engine as
 * having done it already keeps it open. The half-close tests fail if a Netty upgrade changes that.
 */
final class BoringSslShutdown {
    private static final VarHandle RECEIVED_SHUTDOWN = findReceivedShutdown();

    /** The native pointer of an engine that has been freed. */
    private static final long FREED = 0;

    private final ReferenceCountedOpenSslEngine engine;

    BoringSslShutdown(ReferenceCountedOpenSslEngine engine) {
        this.engine = engine;
        RECEIVED_SHUTDOWN.set(engine, true);
    }

    boolean hasReceivedCloseNotify() {
        long ssl = engine.sslPointer();
        return ssl != FREED && (SSL.getShutdown(ssl) & SSL.SSL_RECEIVED_SHUTDOWN) != 0;
    }

    /** The alert leaves with the engine's next write. */
    void queueCloseNotify() {
        long ssl = engine.sslPointer();
        if (ssl != FREED && SSL.shutdownSSL(ssl) < 0) {
            // The error queue belongs to the thread, and would be blamed on its next connection.
            SSL.clearError();
        }
    }

    private static VarHandle findReceivedShutdown() {
        try {
            return MethodHandles.privateLookupIn(ReferenceCountedOpenSslEngine.class, MethodHandles.lookup())
                    .findVarHandle(ReferenceCountedOpenSslEngine.class, "receivedShutdown", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this version of Netty cannot half-close BoringSSL connections", e);
        }
    }
}
