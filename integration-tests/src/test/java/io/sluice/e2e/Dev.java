package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.net.HostAndPort;
import io.sluice.api.name.ActorName;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.Download;
import io.sluice.cli.demo.IngressCaller;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.SampleOrigin;
import io.sluice.harness.AdminPort;
import io.sluice.harness.Outcome;
import io.sluice.harness.Program;
import io.sluice.tls.MutualTls;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@code sluice dev} process, with the commands and clients that a user has for it. */
final class Dev implements AutoCloseable {
    private static final String READY = "sluice actor suspend";

    /** For the files that commands are given. */
    final Path dir;

    final DevFolder folder;

    private Program program;
    private IngressCaller caller;
    private int launches;

    Dev(Path dir) {
        this.dir = dir;
        folder = new DevFolder(dir.resolve("it's a dev folder"));
    }

    /** Returns once the stack is ready. Each start picks new ports. */
    void start() {
        program = launch();
        awaitUntil(() -> output().contains(READY));
        caller = new IngressCaller(
                folder.endpoint("ingress"), MutualTls.load(folder.clientCredential(), folder.roots()));
    }

    /** Runs {@code sluice dev} on this folder, whether or not one has it already. */
    Program launch() {
        List<String> arguments =
                List.of("dev", "--random-ports", "--dir", folder.root().toString());
        return new Program(Program.sluice(Program.QUICK_START, arguments), dir.resolve("dev-" + launches++ + ".log"));
    }

    void stop() {
        program.stop();
    }

    String output() {
        return program.output();
    }

    void awaitUntil(Callable<Boolean> condition) {
        program.awaitUntil(condition);
    }

    AdminPort admin() {
        return new AdminPort(folder.endpoint("admin"));
    }

    Outcome sluice(String... arguments) {
        List<String> all = new ArrayList<>(List.of(arguments));
        all.add("--dir=" + folder.root());
        return Outcome.of(all);
    }

    JsonNode get(String actor) throws IOException {
        return new ObjectMapper().readTree(sluice("get", actor, "--json").succeeded());
    }

    /** Writes a policy that allows HTTP to one host, and returns the path of its file. */
    String policy(String host) throws IOException {
        return Files.writeString(dir.resolve(host + ".yaml"), "rules: [{http: {hostnames: [" + host + "]}}]")
                .toString();
    }

    /** Runs a new Actor under the sample policy, and returns its client of the egress gateway. */
    ActorClient runningActor(String actor) throws IOException {
        sluice("actor", "create", actor).succeeded();
        setSamplePolicy(actor);
        sluice("actor", "resume", actor).succeeded();
        issueCertificate(actor);
        return clientOf(actor, folder.roots());
    }

    void setSamplePolicy(String actor) {
        sluice("policy", "set", actor, "-f", folder.samplePolicy().toString()).succeeded();
    }

    void issueCertificate(String actor) throws IOException {
        Files.writeString(bundle(actor), sluice("cert", actor).succeeded());
    }

    /** Presents the certificate that the Actor was last issued. */
    ActorClient clientOf(String actor, Path roots) {
        return new ActorClient(folder.endpoint("egress"), MutualTls.load(bundle(actor), roots));
    }

    /** Writes the roots of an Actor that trusts the interception CA too, and returns their file. */
    Path rootsWithInterception() throws IOException {
        return Files.writeString(
                dir.resolve("both-roots.pem"),
                Files.readString(folder.roots()) + Files.readString(folder.interceptionRoot()));
    }

    /** The sample origin's HTTPS address. */
    HostAndPort origin() {
        Matcher url = Pattern.compile("https://(\\S+)/stream").matcher(output());
        assertThat(url.find()).isTrue();
        return HostAndPort.fromString(url.group(1));
    }

    /** Starts a download from the sample origin, which goes on until it is cut. */
    Download download(ActorClient client) throws IOException {
        return new Download(client.get(origin(), true, "/stream"));
    }

    void assertGreeted(ActorClient client) throws IOException {
        try (Socket response = client.get(origin(), true, "/")) {
            assertThat(ActorClient.readUntil("\n", response.getInputStream())).isEqualTo(SampleOrigin.GREETING);
        }
    }

    /** Sends a request to the Actor through the ingress. */
    HttpResponse<String> call(String actor) throws Exception {
        return caller.get(ActorName.parse(actor));
    }

    void assertServed(String actor) throws Exception {
        HttpResponse<String> response = call(actor);
        assertThat(response.body()).isEqualTo("Hello from " + actor + ", a stand-in Actor\n");
        assertThat(response.statusCode()).isEqualTo(200);
    }

    @Override
    public void close() {
        program.close();
    }

    private Path bundle(String actor) {
        return dir.resolve(actor.replace('/', '.') + ".pem");
    }
}
