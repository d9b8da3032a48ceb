package io.sluice.bridge;

import static io.sluice.bridge.Pipeline.soon;
import static io.sluice.bridge.plan.Rows.allow;
import static io.sluice.proto.substrate.ActorState.ACTOR_STATE_RUNNING;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorName;
import io.sluice.bridge.postgres.DatabaseUrl;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.testing.SubstrateDatabase;
import io.sluice.testing.TestPostgres;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** One test's database, with the bridges that it starts. The source and the atespace share a name. */
final class Site implements AutoCloseable {
    private static final AtomicInteger SITES = new AtomicInteger();

    final String source = "site" + SITES.incrementAndGet();
    final Relay relay;
    final String url;
    final Connection connection;
    final SubstrateDatabase substrate;
    final MeterRegistry meters = new SimpleMeterRegistry();

    private final Pipeline pipeline;
    private final List<Bridge> bridges = new ArrayList<>();

    Site(Pipeline pipeline, TestPostgres server) throws SQLException, IOException {
        this.pipeline = pipeline;
        relay = new Relay(pipeline.address);
        url = server.newDatabase();
        connection = DriverManager.getConnection(url);
        substrate = new SubstrateDatabase(connection);
    }

    BridgeConfig config(String jdbcUrl, boolean resnapshot) {
        return new BridgeConfig(
                DatabaseUrl.parse(jdbcUrl),
                BridgeConfig.DEFAULT_SCHEMA,
                source,
                null,
                pipeline.kafka,
                List.of(relay.address()),
                GrpcTransport.insecure(),
                resnapshot);
    }

    BridgeConfig config() {
        return config(url, false);
    }

    Bridge launch(BridgeConfig config) {
        Bridge bridge = Bridge.start(config, meters);
        bridges.add(bridge);
        return bridge;
    }

    Bridge start() {
        Bridge bridge = launch(config());
        soon().until(bridge::isReady);
        return bridge;
    }

    ActorName name(String name) {
        return new ActorName(source, name);
    }

    List<ActorName> names(String stem, int count) {
        return IntStream.range(0, count).mapToObj(i -> name(stem + i)).toList();
    }

    /** A running Actor that may reach this host. */
    ActorName create(String name, String host) throws SQLException {
        substrate.createActor(name(name), ACTOR_STATE_RUNNING);
        substrate.putPolicy(name(name), allow(host));
        return name(name);
    }

    ActorDescription served(ActorName name) {
        return pipeline.describe(name).getActor();
    }

    void awaitRules(ActorName name, List<EgressRule> rules) {
        soon().untilAsserted(
                        () -> assertThat(served(name).getEffectiveRulesList()).isEqualTo(rules));
    }

    void awaitDeleted(ActorName name) {
        soon().untilAsserted(
                        () -> assertThat(served(name).getLifecycle().getState()).isEqualTo("DELETED"));
    }

    double count(String meter) {
        return meters.get("sluice.bridge." + meter).counter().count();
    }

    List<String> differences() {
        List<String> found = new ArrayList<>();
        assertThat(Bridge.verify(config(), difference -> found.add(difference.toString())))
                .isEqualTo(found.size());
        return found;
    }

    /** Returns the first value of the first row, if there is one. {@code $slot} stands for the slot's name. */
    String sql(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            if (!statement.execute(sql.replace("$slot", config().slot()))) {
                return null;
            }
            ResultSet rows = statement.getResultSet();
            return rows.next() ? rows.getString(1) : null;
        }
    }

    void awaitIdleSlot() {
        soon().until(() -> sql("SELECT 1 FROM pg_replication_slots WHERE slot_name = '$slot' AND active") == null);
    }

    /** Keeps a copy of the slot as it is now, for {@link #rewindSlot}. */
    void saveSlot() throws SQLException {
        sql("SELECT pg_copy_logical_replication_slot('$slot', '$slot_old')");
    }

    void rewindSlot() throws SQLException {
        awaitIdleSlot();
        sql("SELECT pg_drop_replication_slot('$slot')");
        sql("SELECT pg_copy_logical_replication_slot('$slot_old', '$slot')");
    }

    @Override
    public void close() throws SQLException {
        bridges.forEach(Bridge::close);
        relay.close();
        connection.close();
    }
}
