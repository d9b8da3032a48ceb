package io.sluice.harness;

import com.google.common.net.HostAndPort;
import io.sluice.tls.CertificateAuthority;
import io.sluice.tls.Pem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A real Envoy on loopback. Its configuration is a given file with only addresses, ports and paths replaced. */
public final class Envoy implements AutoCloseable {
    public static final Path SHIPPED = Program.HOME.resolve("infra/deploy/envoy");
    public static final Path PLAIN = SHIPPED.resolve("envoy.yaml");
    public static final Path HIT_PATH = SHIPPED.resolve("envoy-hit-path.yaml");

    /** The ID that Envoy presents, and that it expects of the ext_proc server. */
    public static final String ROUTER_ID = "spiffe://cluster.local/ns/ate-system/sa/atenet-router";

    /** The one caller that the shipped files list. */
    public static final String CALLER_ID = "spiffe://example.com/caller";

    /** Where interop/install.sh builds the hit path's module. */
    private static final Path MODULE = Program.HOME.resolve(".interop/binding-cache/release/libbinding_cache.so");

    private static final List<String> INCLUDED =
            List.of("secrets/serving.yaml", "secrets/identity.yaml", "secrets/roots.yaml");

    private final HostAndPort address = FreePorts.next();
    private final HostAndPort connectAddress = FreePorts.next();
    private final AdminPort admin = new AdminPort(FreePorts.next());
    private final Path dir;
    private final Program program;

    private Envoy(Path config, Path dir, CertificateAuthority ca, HostAndPort extProc, int concurrency)
            throws IOException {
        this.dir = dir;
        Map<String, String> replacements = Map.of(
                "address: 0.0.0.0, port_value: 8443", socket(address),
                "address: 0.0.0.0, port_value: 8444", socket(connectAddress),
                "address: 127.0.0.1, port_value: 9901", socket(admin.address()),
                "address: 127.0.0.1, port_value: 50051", socket(extProc),
                "/etc/envoy", dir.toString(),
                "/run/servicedns.podcert.ate.dev", dir.toString(),
                "/run/podidentity.podcert.ate.dev", dir.toString());
        Files.createDirectories(dir.resolve("secrets"));
        for (String file : INCLUDED) {
            copy(SHIPPED.resolve(file), dir.resolve(file), replacements);
        }
        Files.copy(MODULE, dir.resolve(MODULE.getFileName()));
        copy(config, dir.resolve("envoy.yaml"), replacements);
        Pem.writeCertificates(dir.resolve("trust-bundle.pem"), ca.credential().chain());
        renewCertificate(ca);

        program = new Program(
                new ProcessBuilder(
                        Program.installed("envoy"),
                        "--config-path",
                        dir.resolve("envoy.yaml").toString(),
                        "--concurrency",
                        String.valueOf(concurrency),
                        "--log-level",
                        "warn",
                        "--disable-hot-restart"),
                dir.resolve("envoy.log"));
    }

    /**
     * Returns once Envoy takes requests.
     *
     * @param dir a folder for this Envoy alone
     * @param ca issues Envoy's certificate, and is its one root
     */
    public static Envoy start(Path config, Path dir, CertificateAuthority ca, HostAndPort extProc, int concurrency) {
        Envoy envoy;
        try {
            envoy = new Envoy(config, dir.toAbsolutePath(), ca, extProc, concurrency);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try {
            envoy.program.awaitUntil(envoy::isReady);
            return envoy;
        } catch (AssertionError e) {
            envoy.close();
            throw e;
        }
    }

    public HostAndPort address() {
        return address;
    }

    public HostAndPort connectAddress() {
        return connectAddress;
    }

    public AdminPort admin() {
        return admin;
    }

    public Program program() {
        return program;
    }

    /** A counter or gauge by its whole name, such as {@code cluster.ext_proc.upstream_rq_total}. */
    public long stat(String name) {
        String prefix = name + ": ";
        return admin.get("/stats?filter=" + name)
                .lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> Long.valueOf(line.substring(prefix.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError("Envoy has no statistic " + name));
    }

    /** Swaps a new certificate in, as the kubelet does. */
    public void renewCertificate(CertificateAuthority ca) throws IOException {
        Path draft = dir.resolve("draft.pem");
        ca.issueService(ROUTER_ID, List.of("localhost", "127.0.0.1"), Duration.ofDays(1))
                .write(draft);
        Files.move(draft, dir.resolve("credential-bundle.pem"), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() {
        program.close();
    }

    private boolean isReady() {
        try {
            return admin.get("/ready").equals("LIVE\n") && stat("listener_manager.workers_started") == 1;
        } catch (UncheckedIOException notYet) {
            return false;
        }
    }

    private static String socket(HostAndPort address) {
        return "address: " + address.getHost() + ", port_value: " + address.getPort();
    }

    private static void copy(Path from, Path to, Map<String, String> replacements) throws IOException {
        String text = Files.readString(from);
        for (Map.Entry<String, String> replacement : replacements.entrySet()) {
            text = text.replace(replacement.getKey(), replacement.getValue());
        }
        Files.writeString(to, text);
    }
}
