package io.sluice.bridged;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.proto.substrate.Actor;
import io.sluice.proto.substrate.ActorState;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.substrate.Ports;
import io.sluice.testing.SubstrateDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Concurrent random transactions, until closed. Each policy names the UID of the Actor that it was written for, so
 * that it can be recognized anywhere.
 *
 * <p>Names come from a window that slides on. Otherwise a later write would repair whatever a crash had broken.
 */
final class Writers implements AutoCloseable {
    static final String ATESPACE = "random";

    private static final int THREADS = 3;
    private static final int WINDOW = 12;
    private static final int TRANSACTIONS_PER_NAME = 3;
    private static final List<ActorState> STATES = List.of(
            ActorState.ACTOR_STATE_RUNNING,
            ActorState.ACTOR_STATE_RUNNING,
            ActorState.ACTOR_STATE_RUNNING,
            ActorState.ACTOR_STATE_RESUMING,
            ActorState.ACTOR_STATE_SUSPENDED,
            ActorState.ACTOR_STATE_CRASHED);

    /** Every Actor ever created, even by a transaction that was rolled back. */
    final Set<ActorIdentity> actors = ConcurrentHashMap.newKeySet();

    /** The Actors and the lists of rules that committed transactions wrote. */
    final Set<Object> committed = ConcurrentHashMap.newKeySet();

    private final AtomicInteger transactions = new AtomicInteger();
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    private final List<Future<?>> running = new ArrayList<>();

    Writers(String database, Random seeds) {
        for (int i = 0; i < THREADS; i++) {
            Random random = new Random(seeds.nextLong());
            running.add(threads.submit(() -> {
                try (Connection connection = DriverManager.getConnection(database)) {
                    connection.setAutoCommit(false);
                    while (!threads.isShutdown()) {
                        new Transaction(connection, random).run();
                    }
                }
                return null;
            }));
        }
    }

    /** The UID of the Actor that these rules were written for. */
    static Uid ownerOf(List<EgressRule> rules) {
        return new Uid(rules.getFirst().getHttp().getHostnames(0).split("\\.", 2)[0]);
    }

    @Override
    public void close() throws InterruptedException, ExecutionException {
        threads.shutdown();
        for (Future<?> writer : running) {
            writer.get();
        }
    }

    private final class Transaction {
        private final Connection connection;
        private final SubstrateDatabase substrate;
        private final Random random;
        private final int number = transactions.getAndIncrement();
        private final List<Object> written = new ArrayList<>();

        Transaction(Connection connection, Random random) {
            this.connection = connection;
            this.substrate = new SubstrateDatabase(connection);
            this.random = random;
        }

        void run() throws SQLException {
            int first = number / TRANSACTIONS_PER_NAME;
            int[] names = random.ints(1 + random.nextInt(4), first, first + WINDOW)
                    .sorted()
                    .toArray();
            try (Statement statement = connection.createStatement()) {
                for (int name : names) {
                    // A row lock cannot cover a name that is free. These are taken in order, so they cannot deadlock.
                    statement.execute("SELECT pg_advisory_xact_lock(0, " + name + ")");
                    for (int steps = 1 + random.nextInt(3); steps > 0; steps--) {
                        step(new ActorName(ATESPACE, "actor-" + name));
                    }
                }
                // Transactions then commit in another order than they wrote in.
                statement.execute("SELECT pg_sleep(" + random.nextInt(40) + " / 1000.0)");
            }
            if (random.nextInt(5) == 0) {
                connection.rollback();
            } else {
                connection.commit();
                committed.addAll(written);
            }
        }

        private void step(ActorName name) throws SQLException {
            Optional<Actor> actor = substrate.actor(name);
            if (actor.isEmpty()) {
                create(name);
                return;
            }
            String uid = actor.get().getMetadata().getUid();
            switch (random.nextInt(8)) {
                case 0 -> substrate.deleteActor(name);
                case 1 -> {
                    substrate.deleteActor(name);
                    create(name);
                }
                case 2 -> substrate.deletePolicy(name);
                case 3 -> {
                    substrate.deletePolicy(name);
                    allow(name, uid);
                }
                case 4, 5 -> substrate.setState(name, anyState());
                default -> allow(name, uid);
            }
        }

        private void create(ActorName name) throws SQLException {
            String uid = substrate.createActor(name, anyState());
            ActorIdentity actor = new ActorIdentity(name, new Uid(uid));
            actors.add(actor);
            written.add(actor);
            if (random.nextBoolean()) {
                allow(name, uid);
            }
        }

        private void allow(ActorName name, String uid) throws SQLException {
            List<EgressRule> rules = List.of(EgressRule.newBuilder()
                    .setHttp(HttpRule.newBuilder()
                            .addHostnames(uid + ".write-" + number + "-" + written.size() + ".test")
                            .setPorts(Ports.newBuilder().addNumbers(80)))
                    .build());
            substrate.putPolicy(name, rules);
            written.add(rules);
        }

        private ActorState anyState() {
            return STATES.get(random.nextInt(STATES.size()));
        }
    }
}
