package io.sluice.cli.launch;

import io.grpc.netty.NettyChannelBuilder;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import org.slf4j.LoggerFactory;

/** Initializes, on another core, what a command's first connection needs while the command still reads its flags. */
public final class WarmUp {
    private WarmUp() {}

    /** Call once logging is set up, since slf4j complains of whatever is logged while another thread starts it. */
    public static void grpc() {
        inBackground(() -> {
            var _ = ClientLoop.get();
            var _ = NettyChannelBuilder.forAddress("localhost", 1);
        });
    }

    /** gRPC asks the default context whether it has ALPN, which reads every root that the JDK trusts. */
    public static void tls() {
        inBackground(() -> {
            try {
                SSLContext.getDefault().createSSLEngine();
            } catch (GeneralSecurityException e) {
                LoggerFactory.getLogger(WarmUp.class).debug("There is no default TLS context", e);
            }
        });
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "sluice-warm-up");
        thread.setDaemon(true);
        thread.start();
    }
}
