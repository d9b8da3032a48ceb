package io.sluice.harness;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.LogPosition;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.ActorClient.RefusedException;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.DevPki;
import io.sluice.cli.role.Lifetime;
import io.sluice.cli.setup.TopicsCommand;
import io.sluice.events.Mutation;
import io.sluice.pep.client.EdgeReader;
import io.sluice.publisher.Publisher;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Sluice as it runs in production: each role in a process of its own, on mutual TLS, over a given Kafka. */
public final class Deployment implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Lifetime lifetime = new Lifetime();
    private final Path dir;
    private final KafkaSettings kafka;
    private final String javaOptions;
    private final DevFolder files;
    private final DevPki pki;
    private final HoldingOrigin origin = lifetime.own(new HoldingOrigin());
    private final Publisher publisher;
    private int roles;

    /** One running role. */
    public record Role(Program program, HostAndPort address, AdminPort admin) {
        public Role awaitReady() {
            program.awaitUntil(admin::isReady);
            return this;
        }
    }

    public Deployment(Path dir, KafkaSettings kafka, int partitions, String javaOptions) throws IOException {
        this.dir = dir;
        this.kafka = kafka;
        this.javaOptions = javaOptions;
        files = new DevFolder(dir);
        pki = new DevPki(files);
        pki.stackCredential().write(dir.resolve("role.pem"));
        addHost(HoldingOrigin.HOST);
        TopicsCommand.create(kafka, partitions, null);
        publisher = lifetime.own(Publisher.open(kafka));
    }

    public Role startResolver(String... moreFlags) {
        HostAndPort address = FreePorts.next();
        List<String> flags = kafkaRoleFlags(moreFlags);
        flags.add("--registry=" + kafka.properties().get("schema.registry.url"));
        flags.add("--advertise=" + address);
        return start("resolver", address, flags);
    }

    public Role startEdge(String... moreFlags) {
        return start("edge", FreePorts.next(), kafkaRoleFlags(moreFlags));
    }

    public Role startEgress(List<HostAndPort> edges, String... moreFlags) {
        List<String> flags = new ArrayList<>(List.of(moreFlags));
        flags.add("--edge=" + edges.stream().map(String::valueOf).collect(Collectors.joining(",")));
        flags.add("--hosts=" + dir.resolve("hosts"));
        flags.add("--allow-upstream=127.0.0.1/32");
        return start("egress", FreePorts.next(), flags);
    }

    public Role startIngress(HostAndPort ateApi, String... moreFlags) {
        List<String> flags = new ArrayList<>(List.of(moreFlags));
        flags.add("--ate-api=" + ateApi);
        flags.add("--connect-listen=" + FreePorts.next());
        flags.add("--allow-client=" + DevPki.CLIENT_ID);
        return start("ingress", FreePorts.next(), flags);
    }

    /** A bridge serves nothing, so its address is that of its admin port. */
    public Role startBridge(String database, Role resolver) {
        AdminPort admin = new AdminPort(FreePorts.next());
        List<String> arguments = new ArrayList<>(List.of(
                "bridge",
                "--admin=" + admin.address(),
                "--database=" + database,
                "--resolver=" + resolver.address(),
                "--prefix=" + kafka.topics().prefix(),
                "--bootstrap=" + kafka.bootstrapServers(),
                "--registry=" + kafka.properties().get("schema.registry.url")));
        arguments.addAll(tlsFlags());
        return new Role(launch(arguments), admin.address(), admin);
    }

    /** Gateways that start from now on resolve {@code name} to loopback. */
    public void addHost(String name) throws IOException {
        Files.writeString(dir.resolve("hosts"), "127.0.0.1 " + name + "\n", CREATE, APPEND);
    }

    public DevPki pki() {
        return pki;
    }

    public HoldingOrigin origin() {
        return origin;
    }

    public Publisher publisher() {
        return publisher;
    }

    /** Publishes the mutations, and returns once {@code edge} serves them all. */
    public void publish(Role edge, Collection<Mutation> mutations) throws InterruptedException {
        List<CompletableFuture<LogPosition>> sent =
                mutations.stream().map(publisher::publish).toList();
        try (EdgeReader reader = EdgeReader.connect(List.of(edge.address()), transport())) {
            if (!reader.awaitPositions(
                    sent.stream().map(CompletableFuture::join).toList(), PATIENCE)) {
                throw new AssertionError("the edge did not serve the mutations");
            }
        }
    }

    /** Reaches resolvers and edges as an operator. */
    public GrpcTransport transport() {
        return GrpcTransport.secure(MutualTls.load(files.clientCredential(), files.roots()));
    }

    public ActorClient client(Role gateway, ActorIdentity actor) {
        return new ActorClient(
                gateway.address(),
                pki.tls(pki.authority().issueActor(actor, ActorCertificates.DEFAULT, Duration.ofDays(1))));
    }

    /** Opens a tunnel to the origin, which stays open and silent until it is cut. */
    public Socket hold(ActorClient client) throws IOException {
        Socket tunnel = client.get(origin.address(), false, "/");
        tunnel.setSoTimeout(0);
        return tunnel;
    }

    public void assertForbidden(ActorClient client) {
        assertThatThrownBy(() -> hold(client))
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        refusal -> assertThat(refusal.status()).isEqualTo(403));
    }

    @Override
    public void close() {
        lifetime.close();
    }

    private List<String> kafkaRoleFlags(String... moreFlags) {
        List<String> flags = new ArrayList<>(List.of(
                "--prefix=" + kafka.topics().prefix(),
                "--state-dir=" + dir.resolve("state-" + roles),
                "--allow-client=" + DevPki.STACK_ID + "," + DevPki.CLIENT_ID));
        flags.addAll(List.of(moreFlags));
        if (flags.stream().noneMatch(flag -> flag.startsWith("--bootstrap="))) {
            flags.add("--bootstrap=" + kafka.bootstrapServers());
        }
        return flags;
    }

    private List<String> tlsFlags() {
        return List.of("--tls-cert=" + dir.resolve("role.pem"), "--tls-ca=" + files.roots());
    }

    private Role start(String role, HostAndPort address, List<String> flags) {
        AdminPort admin = new AdminPort(FreePorts.next());
        List<String> arguments = new ArrayList<>(List.of(role, "--listen=" + address, "--admin=" + admin.address()));
        arguments.addAll(tlsFlags());
        arguments.addAll(flags);
        return new Role(launch(arguments), address, admin);
    }

    private Program launch(List<String> arguments) {
        Path log = dir.resolve(arguments.getFirst() + "-" + roles++ + ".log");
        return lifetime.own(new Program(Program.sluice(javaOptions, arguments), log));
    }
}
