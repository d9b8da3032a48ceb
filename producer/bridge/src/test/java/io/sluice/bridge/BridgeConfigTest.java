package io.sluice.bridge;

import static com.google.common.base.Throwables.getStackTraceAsString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.bridge.postgres.Database;
import io.sluice.bridge.postgres.DatabaseUrl;
import io.sluice.bridge.postgres.Preflight;
import io.sluice.testing.TestPostgres;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BridgeConfigTest {
    @Test
    void aRefusedLoginIsReportedWithoutThePassword() {
        String server = "jdbc:postgresql://127.0.0.1:" + TestPostgres.shared().port() + "/postgres";
        BridgeConfig config = config(server + "?user=nobody&password=hunter2");

        Throwable refusal = catchThrowable(() -> Bridge.start(config, new SimpleMeterRegistry()));

        assertThat(refusal).isInstanceOf(DatabaseUnavailableException.class).hasMessageContaining(server);
        assertThat(config + getStackTraceAsString(refusal)).doesNotContain("hunter2");
    }

    @Test
    void aServerThatIsNotSetUpIsToldWhatToChange() throws Exception {
        try (TestPostgres server = TestPostgres.start(Map.of("wal_level", "replica", "max_slot_wal_keep_size", "-1"))) {
            BridgeConfig config = config(server.newDatabase());

            assertThat(catchThrowable(() -> Bridge.start(config, new SimpleMeterRegistry())))
                    .isInstanceOf(SetupException.class)
                    .hasMessageContaining("ALTER SYSTEM SET wal_level = logical;");
            try (Database database = new Database(config.database())) {
                assertThat(Preflight.warnings(database))
                        .singleElement()
                        .asString()
                        .contains("ALTER SYSTEM SET max_slot_wal_keep_size");
            }
        }
    }

    /** Every test here ends at the database, so neither Kafka nor the resolver is dialled. */
    private static BridgeConfig config(String url) {
        return new BridgeConfig(
                DatabaseUrl.parse(url),
                BridgeConfig.DEFAULT_SCHEMA,
                BridgeConfig.DEFAULT_SOURCE,
                null,
                new KafkaSettings(Topics.DEFAULT, Map.of()),
                List.of(HostAndPort.fromParts("unused.invalid", 1)),
                GrpcTransport.insecure(),
                false);
    }
}
