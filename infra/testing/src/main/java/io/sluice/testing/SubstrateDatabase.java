package io.sluice.testing;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import com.google.protobuf.Timestamp;
import io.sluice.api.name.ActorName;
import io.sluice.proto.substrate.Actor;
import io.sluice.proto.substrate.ActorState;
import io.sluice.proto.substrate.ActorStatus;
import io.sluice.proto.substrate.EgressPolicy;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.ResourceMetadata;
import io.sluice.proto.substrate.WorkerAssignment;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Writes Actors and policies as Substrate's ate-api does. Commits are the caller's business, and writers that share an
 * Actor must use transactions, which hold the row locks taken here.
 */
public final class SubstrateDatabase {
    /** The worker of every Actor that is running or resuming. */
    private static final WorkerAssignment WORKER = WorkerAssignment.newBuilder()
            .addWorkerPodIps("192.0.2.1")
            .setWorkerSpiffeId("spiffe://cluster.local/ns/workers/sa/worker")
            .build();

    static final String SCHEMA = """
            CREATE SCHEMA substrate;
            CREATE TABLE substrate.actors (
                atespace text, name text, uid text NOT NULL, version bigint NOT NULL, proto bytea NOT NULL,
                PRIMARY KEY (atespace, name));
            CREATE TABLE substrate.actor_egress_policies (
                atespace text, actor_name text, uid text NOT NULL, version bigint NOT NULL, proto bytea NOT NULL,
                PRIMARY KEY (atespace, actor_name),
                FOREIGN KEY (atespace, actor_name) REFERENCES substrate.actors ON DELETE CASCADE)
            """;

    private record Table(String name, String nameColumn) {
        String where() {
            return " WHERE atespace = ? AND " + nameColumn + " = ?";
        }

        String insert() {
            return "INSERT INTO " + name + " (uid, version, proto, atespace, " + nameColumn
                    + ") VALUES (?, ?, ?, ?, ?)";
        }

        String update() {
            return "UPDATE " + name + " SET uid = ?, version = ?, proto = ?" + where();
        }
    }

    private static final Table ACTORS = new Table("substrate.actors", "name");
    private static final Table POLICIES = new Table("substrate.actor_egress_policies", "actor_name");

    private final Connection connection;

    public SubstrateDatabase(Connection connection) {
        this.connection = connection;
    }

    /** Creates an Actor under a name that is free, and returns its UID. */
    public String createActor(ActorName name, ActorState state) throws SQLException {
        Actor actor = newActor(name, state);
        write(ACTORS.insert(), name, actor.getMetadata(), actor);
        return actor.getMetadata().getUid();
    }

    /** Creates many Actors, each with a policy of these rules, in two batches. */
    public void createActors(List<ActorName> names, ActorState state, List<EgressRule> rules) throws SQLException {
        try (PreparedStatement actors = connection.prepareStatement(ACTORS.insert());
                PreparedStatement policies = connection.prepareStatement(POLICIES.insert())) {
            for (ActorName name : names) {
                Actor actor = newActor(name, state);
                bind(actors, name, actor.getMetadata(), actor);
                actors.addBatch();
                EgressPolicy policy = policy(created(name.atespace(), "default"), rules);
                bind(policies, name, policy.getMetadata(), policy);
                policies.addBatch();
            }
            actors.executeBatch();
            policies.executeBatch();
        }
    }

    /** Moves an Actor that exists to this state, at its next version. */
    public void setState(ActorName name, ActorState state) throws SQLException {
        Actor old = actor(name).orElseThrow();
        ResourceMetadata metadata = updated(old.getMetadata());
        Actor actor =
                old.toBuilder().setMetadata(metadata).setStatus(status(state)).build();
        write(ACTORS.update(), name, metadata, actor);
    }

    /** Deletes the Actor if there is one, and with it its policy. */
    public void deleteActor(ActorName name) throws SQLException {
        delete(ACTORS, name);
    }

    /** Creates or replaces the policy of an Actor that exists. The Actor's own version stays as it is. */
    public EgressPolicy putPolicy(ActorName name, List<EgressRule> rules) throws SQLException {
        Optional<EgressPolicy> old = policy(name);
        ResourceMetadata metadata =
                old.map(policy -> updated(policy.getMetadata())).orElseGet(() -> created(name.atespace(), "default"));
        EgressPolicy policy = policy(metadata, rules);
        write(old.isPresent() ? POLICIES.update() : POLICIES.insert(), name, metadata, policy);
        return policy;
    }

    public void deletePolicy(ActorName name) throws SQLException {
        delete(POLICIES, name);
    }

    /** Reads and locks the Actor's row. */
    public Optional<Actor> actor(ActorName name) throws SQLException {
        return read(ACTORS, name, Actor.parser());
    }

    /** Reads and locks the row of the Actor's policy. */
    public Optional<EgressPolicy> policy(ActorName name) throws SQLException {
        return read(POLICIES, name, EgressPolicy.parser());
    }

    private static EgressPolicy policy(ResourceMetadata metadata, List<EgressRule> rules) {
        return EgressPolicy.newBuilder()
                .setMetadata(metadata)
                .addAllRules(rules)
                .build();
    }

    private static Actor newActor(ActorName name, ActorState state) {
        return Actor.newBuilder()
                .setMetadata(created(name.atespace(), name.name()))
                .setStatus(status(state))
                .build();
    }

    private static ActorStatus status(ActorState state) {
        ActorStatus.Builder status = ActorStatus.newBuilder().setState(state);
        if (state == ActorState.ACTOR_STATE_RUNNING || state == ActorState.ACTOR_STATE_RESUMING) {
            status.setWorkerAssignment(WORKER);
        }
        return status.build();
    }

    private static ResourceMetadata created(String atespace, String name) {
        Timestamp now = now();
        return ResourceMetadata.newBuilder()
                .setAtespace(atespace)
                .setName(name)
                .setUid(UUID.randomUUID().toString())
                .setVersion(1)
                .setCreateTime(now)
                .setUpdateTime(now)
                .build();
    }

    private static ResourceMetadata updated(ResourceMetadata old) {
        return old.toBuilder()
                .setVersion(old.getVersion() + 1)
                .setUpdateTime(now())
                .build();
    }

    private static Timestamp now() {
        Instant now = Instant.now();
        return Timestamp.newBuilder()
                .setSeconds(now.getEpochSecond())
                .setNanos(now.getNano())
                .build();
    }

    private <M> Optional<M> read(Table table, ActorName name, Parser<M> parser) throws SQLException {
        try (PreparedStatement select =
                        byName("SELECT proto FROM " + table.name() + table.where() + " FOR UPDATE", name);
                ResultSet row = select.executeQuery()) {
            return row.next() ? Optional.of(parser.parseFrom(row.getBytes(1))) : Optional.empty();
        } catch (InvalidProtocolBufferException e) {
            throw new SQLException("the row of " + name + " in " + table.name() + " is unreadable", e);
        }
    }

    private void delete(Table table, ActorName name) throws SQLException {
        try (PreparedStatement delete = byName("DELETE FROM " + table.name() + table.where(), name)) {
            delete.executeUpdate();
        }
    }

    private PreparedStatement byName(String sql, ActorName name) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        statement.setString(1, name.atespace());
        statement.setString(2, name.name());
        return statement;
    }

    private void write(String sql, ActorName name, ResourceMetadata metadata, Message proto) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, name, metadata, proto);
            statement.executeUpdate();
        }
    }

    private static void bind(PreparedStatement statement, ActorName name, ResourceMetadata metadata, Message proto)
            throws SQLException {
        statement.setString(1, metadata.getUid());
        statement.setLong(2, metadata.getVersion());
        statement.setBytes(3, proto.toByteArray());
        statement.setString(4, name.atespace());
        statement.setString(5, name.name());
    }
}
