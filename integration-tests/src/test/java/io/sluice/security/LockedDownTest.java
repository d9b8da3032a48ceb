package io.sluice.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sluice.api.name.ActorName;
import io.sluice.cli.demo.Download;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.DevPki;
import io.sluice.cli.role.Lifetime;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import io.sluice.harness.Outcome;
import io.sluice.harness.Program;
import io.sluice.publisher.Publisher;
import io.sluice.tls.ActorCertificates;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.TopicAdmin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.errors.AuthorizationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two deployments on one Kafka, each role with only the rights that {@code topics --print} gives it. One prefix starts
 * with the other, which is where prefixed ACLs would leak.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LockedDownTest {
    private static final Duration SOON = Duration.ofSeconds(30);
    private static final String VERBOSE =
            Program.QUICK_START + " -Dsluice.test.log=DEBUG -Dsluice.test.libraries.log=INFO"
                    + " -Dlogback.configurationFile=" + Program.HOME.resolve(".mvn/logback-test.xml");

    @TempDir
    static Path dir;

    private static final Lifetime LIFETIME = new Lifetime();
    private static LockedKafka kafka;
    private static Admin admin;
    private static List<AclBinding> acls;
    private static Site blue;
    private static Site neighbour;
    private static Role gateway;

    private record Site(String prefix, Deployment sluice, Role resolver, Role edge) {
        static Site start(String prefix) throws IOException {
            Deployment sluice = LIFETIME.own(
                    new Deployment(dir.resolve(prefix), kafka.settings(prefix, LockedKafka.ADMIN), 2, VERBOSE));
            return new Site(
                    prefix,
                    sluice,
                    sluice.startResolver(kafka.configFlag(prefix + "-resolver")),
                    sluice.startEdge(kafka.configFlag(prefix + "-edge")));
        }

        DevFolder files() {
            return new DevFolder(dir.resolve(prefix));
        }

        Outcome run(String... arguments) throws IOException {
            return runAs(files().clientCredential(), arguments);
        }

        Outcome runAs(Path credential, String... arguments) throws IOException {
            List<String> all = new ArrayList<>(List.of(arguments));
            all.addAll(List.of(
                    kafka.configFlag(prefix + "-operator"),
                    "--prefix=" + prefix,
                    "--resolver=" + resolver.address(),
                    "--edge=" + edge.address(),
                    "--tls-cert=" + credential,
                    "--tls-ca=" + files().roots()));
            return Outcome.of(all);
        }
    }

    @BeforeAll
    static void start() throws Exception {
        acls = Stream.of("blue", "blue-2")
                .map(prefix -> Outcome.of(List.of("topics", "--print", "--prefix", prefix))
                        .succeeded())
                .flatMap(script -> PrintedAcls.in(script).stream())
                .toList();
        List<String> users = acls.stream()
                .map(acl -> acl.entry().principal().substring("User:".length()))
                .distinct()
                .toList();
        kafka = LIFETIME.own(new LockedKafka(dir, users));
        admin = LIFETIME.own(
                Admin.create(kafka.settings("any", LockedKafka.ADMIN).clientConfig(Map.of(), Map.of())));
        admin.createAcls(acls).all().get();
        await().until(() ->
                admin.describeAcls(AclBindingFilter.ANY).values().get().containsAll(acls));

        blue = Site.start("blue");
        neighbour = Site.start("blue-2");
        gateway = blue.sluice.startEgress(List.of(blue.edge.address()));
        Stream.of(blue.resolver, blue.edge, neighbour.resolver, neighbour.edge, gateway)
                .forEach(Role::awaitReady);
    }

    @AfterAll
    static void stop() {
        LIFETIME.close();
    }

    @Test
    void thePrintedRightsAreEnoughAndEachPrefixKeepsToItself() throws Exception {
        ScriptedActor actor = new ScriptedActor(new ActorName("test", "shared-name"));
        try (Publisher publisher = Publisher.open(kafka.settings("blue", "blue-publisher"))) {
            publisher.publishAtomically(
                    List.of(actor.runWith(blue.sluice.origin().rules())));
        }
        assertThat(blue.run("actor", "resume", "test/shared-name").succeeded()).contains("unchanged");
        Download download = new Download(blue.sluice.hold(blue.sluice.client(gateway, actor.identity())));

        neighbour.run("get", "test/shared-name").failed(1, "no Actor");
        neighbour.run("actor", "create", "test/shared-name").succeeded();
        neighbour.run("actor", "delete", "test/shared-name").succeeded();
        blue.run("topics", "--check").succeeded();
        assertThat(download.cutAtNanos()).isNotDone();

        blue.run("actor", "suspend", "test/shared-name").succeeded();
        assertThat(blue.run("history", "test/shared-name").succeeded()).contains("created, running", "suspended");
        assertThat(download.cutAtNanos()).succeedsWithin(SOON);
    }

    @Test
    void nobodyCanWriteToALogThatIsNotTheirs() {
        for (KafkaSettings settings :
                List.of(kafka.settings("blue-2", "blue-publisher"), kafka.settings("blue", "blue-edge"))) {
            try (Publisher publisher = Publisher.open(settings)) {
                ScriptedActor actor = new ScriptedActor(new ActorName("test", "intruder"));
                assertThatThrownBy(() ->
                                publisher.publish(actor.runWith(List.of())).join())
                        .rootCause()
                        .isInstanceOf(AuthorizationException.class);
            }
        }
    }

    @Test
    void theReadApiServesNeitherAnActorNorAnUnlistedService() throws Exception {
        DevPki pki = new DevPki(blue.files());
        Path actor = dir.resolve("actor.pem");
        Path stranger = dir.resolve("stranger.pem");
        pki.authority()
                .issueActor(new ScriptedActor(new ActorName("a", "b")).identity(), ActorCertificates.DEFAULT, SOON)
                .write(actor);
        pki.authority()
                .issueService("spiffe://sluice.test/stranger", List.of(), SOON)
                .write(stranger);

        blue.runAs(actor, "list").failed(3, "PERMISSION_DENIED", "is an Actor");
        blue.runAs(stranger, "list").failed(3, "PERMISSION_DENIED", "not on the allow-list");
    }

    @Test
    void aWrongPasswordIsNamedAsTheCauseButNeverShown() throws Exception {
        Outcome outcome = Outcome.of(List.of("topics", "--check", kafka.configFlag("nobody")));

        outcome.failed(3, "Authentication failed");
        assertThat(outcome.err()).doesNotContain(LockedKafka.SECRET);
    }

    /** The rights that a resolver had before there were shared documents. */
    @Test
    @Order(Integer.MAX_VALUE - 1)
    void aResolverThatMayNotReadSharedDocumentsStopsAndNamesTheStepThatMendsIt() throws Exception {
        withdraw(acl -> acl.entry().principal().equals("User:blue-2-resolver")
                && acl.pattern().name().equals("blue-2.policy-mutations"));

        assertThat(neighbour.resolver.program().awaitExit()).isEqualTo(3);
        assertThat(neighbour.resolver.program().output()).contains("blue-2.policy-mutations", "sluice topics --print");
        try (TopicAdmin atStart = new TopicAdmin(kafka.settings("blue-2", "blue-2-resolver"))) {
            assertThatThrownBy(() -> atStart.check(io.sluice.topics.Role.RESOLVER))
                    .hasMessageContainingAll("blue-2.policy-mutations", "sluice topics --print");
        }
    }

    /** K6: a reader that has lost its rights does not stay green. */
    @Test
    @Order(Integer.MAX_VALUE - 1)
    void anEdgeThatMayNoLongerReadStopsAndSaysWhy() throws Exception {
        withdraw(acl -> acl.entry().principal().equals("User:blue-2-edge"));

        assertThat(neighbour.edge.program().awaitExit()).isEqualTo(3);
        assertThat(neighbour.edge.program().output().lines().filter(line -> line.startsWith("sluice: ")))
                .singleElement()
                .asString()
                .containsIgnoringCase("authoriz");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void noSecretReachesALogOrAMetric() throws Exception {
        String keyLine = Files.readAllLines(dir.resolve("blue/role.pem")).get(1);

        assertThat(blue.resolver.program().output()).contains("sasl.jaas.config");
        for (Role role : List.of(blue.resolver, blue.edge, gateway)) {
            assertThat(role.program().output() + role.admin().get("/metrics"))
                    .doesNotContain(LockedKafka.SECRET, keyLine);
        }
    }

    private static void withdraw(Predicate<AclBinding> which) throws Exception {
        admin.deleteAcls(acls.stream().filter(which).map(AclBinding::toFilter).toList())
                .all()
                .get();
    }
}
