package io.sluice.tls.grpc;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.BindableService;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.protobuf.services.HealthStatusManager;
import io.sluice.tls.AllowList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The standard gRPC health service for a whole server. */
public final class HealthService implements BindableService, AutoCloseable {
    // Readiness also lapses by the mere passing of time, so there is no event to wait for.
    private static final long POLL_MILLIS = 100;

    private final AllowList clients;
    private final HealthStatusManager statuses = new HealthStatusManager();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
            .setNameFormat("grpc-health")
            .setDaemon(true)
            .build());

    /**
     * Says NOT_SERVING until it has a readiness to {@link #follow}.
     *
     * @param clients those whom the port's other services admit, so that nobody else gets a message read
     */
    public HealthService(AllowList clients) {
        this.clients = clients;
        report(false);
    }

    public void follow(BooleanSupplier readiness) {
        var _ = timer.scheduleWithFixedDelay(
                () -> report(readiness.getAsBoolean()), 0, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public ServerServiceDefinition bindService() {
        // The last interceptor runs first.
        return ServerInterceptors.intercept(statuses.getHealthService(), new HealthLimits(), Peers.requiring(clients));
    }

    /** Says NOT_SERVING for good, and tells those who watch. To be called before the server drains. */
    @Override
    public void close() {
        if (!timer.isShutdown()) {
            timer.shutdownNow();
            statuses.enterTerminalState();
        }
    }

    private void report(boolean ready) {
        statuses.setStatus(
                HealthStatusManager.SERVICE_NAME_ALL_SERVICES,
                ready ? ServingStatus.SERVING : ServingStatus.NOT_SERVING);
    }
}
