package io.sluice.interop;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.sluice.cli.dev.DevFolder;
import io.sluice.harness.Outcome;
import io.sluice.harness.Program;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.MutualTls;
import io.sluice.tls.Pem;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * What the clients here share: one {@code sluice dev}, one running Actor with a {@code sluice forward}, and a web
 * server. Each host name resolves to loopback in the gateway alone, and its rule covers every port.
 */
final class Stack implements AutoCloseable {
    static final String PLAIN = "plain.sluice.test";
    static final String RELAYED = "relayed.sluice.test";
    /** Its rule replaces the Authorization header with the token that the web server's repositories require. */
    static final String INTERCEPTED = "intercepted.sluice.test";
    /** Resolves like the others, but no rule allows it. */
    static final String DENIED = "denied.sluice.test";

    private static final List<String> HOSTS = List.of(PLAIN, RELAYED, INTERCEPTED, DENIED);
    private static final String ACTOR = "interop/agent";
    private static final String TOKEN = "known-to-the-gateway-only";
    private static final String POLICY = """
            rules:
            - http: {hostnames: [%s], ports: {all: {}}}
            - tlsPassthrough: {hostnames: [%s], ports: {all: {}}}
            - https:
                hostnames: [%s]
                ports: {all: {}}
                effects:
                  replaceHeaders:
                  - {header: Authorization, prefix: "Bearer ", credentialUri: "ate-secret://file/interop/git-token"}
            """.formatted(PLAIN, RELAYED, INTERCEPTED);

    private final Path dir;
    private final DevFolder folder;
    private final Tools tools;
    private Program origin;
    private int plainPort;
    private int tlsPort;
    private HostAndPort forward;

    /** Supplies the one stack to a test's constructor, and closes it after the last test. */
    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Stack.class;
        }

        @Override
        public Stack resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(Stack.class, key -> start(), Stack.class);
        }
    }

    private Stack(Path dir) {
        this.dir = dir;
        this.folder = new DevFolder(dir.resolve("dev"));
        this.tools = new Tools(dir);
    }

    private static Stack start() {
        try {
            Stack stack = new Stack(Files.createTempDirectory("sluice-interop"));
            try {
                stack.startOrigin();
                stack.startSluice();
            } catch (IOException | RuntimeException | AssertionError e) {
                stack.close();
                throw e;
            }
            return stack;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Tools tools() {
        return tools;
    }

    DevFolder folder() {
        return folder;
    }

    HostAndPort gateway() {
        return folder.endpoint("egress");
    }

    HostAndPort console() {
        return folder.endpoint("console");
    }

    /** The caller shuts it down. */
    ManagedChannel openEdge() {
        return GrpcTransport.secure(MutualTls.load(folder.clientCredential(), folder.roots()))
                .channel(folder.endpoint("edge"))
                .build();
    }

    Path gatewayRoots() {
        return folder.roots();
    }

    HostAndPort forward() {
        return forward;
    }

    /** What a sandbox sets to use {@link #forward}. Some programs read only the lowercase names. */
    Map<String, String> proxyVariables() {
        return Map.of("http_proxy", "http://" + forward, "HTTPS_PROXY", "http://" + forward);
    }

    Path actorCredential() {
        return dir.resolve("agent.pem");
    }

    /** A server's key and certificate for every host name. */
    Path originCredential() {
        return dir.resolve("origin.pem");
    }

    /** The one root that verifies what a client sees of {@code host}, so that success proves who it spoke to. */
    Path rootsFor(String host) {
        return host.equals(INTERCEPTED) ? folder.interceptionRoot() : originRoots();
    }

    Path repositories() {
        return dir.resolve("repositories");
    }

    String http(String host, String path) {
        return "http://" + host + ":" + plainPort + path;
    }

    String https(String host, String path) {
        return "https://" + host + ":" + tlsPort + path;
    }

    /** The method, authority and path of each request that has reached the web server. */
    String originLog() {
        return origin.output();
    }

    /** Runs {@code check} while the Actor is suspended, which revokes its policy. */
    void whileSuspended(Runnable check) {
        sluice("actor", "suspend", ACTOR);
        try {
            check.run();
        } finally {
            sluice("actor", "resume", ACTOR);
        }
    }

    @Override
    public void close() throws IOException {
        tools.close();
        MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    private Path originRoots() {
        return dir.resolve("origin-ca.pem");
    }

    private void startOrigin() throws IOException {
        CertificateAuthority authority = CertificateAuthority.create("Interop origins");
        Pem.writeCertificates(originRoots(), authority.credential().chain());
        authority.issue(spec -> HOSTS.forEach(spec.serverOnly()::host)).write(originCredential());
        Files.createDirectory(repositories());
        origin = tools.start(
                Map.of(),
                List.of("origin", "-cert=" + originCredential(), "-repositories=" + repositories(), "-token=" + TOKEN));
        MatchResult ports = awaitLine(origin, "ports (\\d+) (\\d+)\n");
        plainPort = Integer.parseInt(ports.group(1));
        tlsPort = Integer.parseInt(ports.group(2));
    }

    private void startSluice() throws IOException {
        Path hosts = Files.writeString(dir.resolve("hosts"), "127.0.0.1 " + String.join(" ", HOSTS) + "\n");
        Program dev = launch(
                "dev",
                "--random-ports",
                "--hosts=" + hosts,
                "--allow-upstream=127.0.0.1/32",
                "--upstream-ca=" + originRoots());
        awaitLine(dev, "Sluice is ready");

        Path secrets = Files.createDirectories(folder.root().resolve("secrets/interop"));
        Files.writeString(secrets.resolve("git-token"), TOKEN);
        sluice("actor", "create", ACTOR);
        sluice("policy", "set", ACTOR, "--file=" + Files.writeString(dir.resolve("policy.yaml"), POLICY));
        sluice("actor", "resume", ACTOR);
        Files.writeString(actorCredential(), sluice("cert", ACTOR));

        Program proxy = launch("forward", "--cert=" + actorCredential(), "--listen=127.0.0.1:0");
        forward = HostAndPort.fromString(awaitLine(proxy, "http://(\\S+)\\s").group(1));
    }

    private Program launch(String... arguments) {
        return tools.start(arguments[0], Program.sluice(Program.QUICK_START, onThisStack(arguments)));
    }

    /** The output of a command on this stack, which must succeed. */
    String sluice(String... arguments) {
        return Outcome.of(onThisStack(arguments)).succeeded();
    }

    private List<String> onThisStack(String... arguments) {
        List<String> all = new ArrayList<>(List.of(arguments));
        all.add("--dir=" + folder.root());
        return all;
    }

    private static MatchResult awaitLine(Program program, String regex) {
        Pattern pattern = Pattern.compile(regex);
        program.awaitUntil(() -> pattern.matcher(program.output()).find());
        return pattern.matcher(program.output()).results().findFirst().orElseThrow();
    }
}
