package io.sluice.cli.launch;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.handler.ssl.OpenSsl;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.LoggerFactory;

/** Initializes, on another core, what a command's first connection needs while the command still reads its flags. */
public final class WarmUp {
    private static final Queue<Thread> STARTED = new ConcurrentLinkedQueue<>();

    private WarmUp() {}

    /** Call once logging is set up, since slf4j complains of whatever is logged while another thread starts it. */
    public static void grpc() {
        inBackground(() -> {
            var _ = OpenSsl.isAvailable();
        });
        inBackground(() -> {
            var _ = ClientLoop.get();
            var _ = NettyChannelBuilder.forAddress("localhost", 1);
        });
    }

    /** The first use of P-256 computes a table of its multiples, which takes a sixth of a command's time. */
    public static void curve() {
        inBackground(() -> {
            try {
                KeyPairGenerator keys = KeyPairGenerator.getInstance("EC");
                keys.initialize(new ECGenParameterSpec("secp256r1"));
                var _ = keys.generateKeyPair();
            } catch (GeneralSecurityException e) {
                LoggerFactory.getLogger(WarmUp.class).debug("There is no P-256", e);
            }
        });
    }

    /** For the end of the process. An exit while Netty is unpacking BoringSSL would leave its temporary file behind. */
    public static void finish() {
        STARTED.forEach(Uninterruptibles::joinUninterruptibly);
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "sluice-warm-up");
        thread.setDaemon(true);
        thread.start();
        STARTED.add(thread);
    }
}
