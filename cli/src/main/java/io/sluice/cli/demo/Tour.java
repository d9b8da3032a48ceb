package io.sluice.cli.demo;

import com.google.common.net.HostAndPort;
import io.micrometer.core.instrument.Counter;
import io.sluice.api.name.ActorName;
import io.sluice.cli.CommandException;
import io.sluice.cli.demo.ActorClient.RefusedException;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.DevStack;
import io.sluice.cli.dev.SampleOrigin;
import io.sluice.events.ActorState;
import io.sluice.events.Mutation;
import io.sluice.pep.client.EdgeReader;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.Ports;
import io.sluice.proto.substrate.TlsPassthroughRule;
import io.sluice.publisher.Publisher;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.MutualTls;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.Socket;
import java.net.SocketException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;

/** The steps of the demo. Each says what it does, checks what happened, and prints what it measured. */
final class Tour {
    private static final ActorName NAME = new ActorName("demo", "agent");
    private static final ActorName SLEEPER = new ActorName("demo", "sleeper");
    private static final String OTHER_HOST = "elsewhere.sluice.test";
    private static final int REPEATS = 20;
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final DevStack stack;
    private final Publisher publisher;
    private final EdgeReader edge;
    private final PrintWriter out;
    private final HostAndPort origin;
    private int steps;

    Tour(DevStack stack, Publisher publisher, EdgeReader edge, PrintWriter out) {
        this.stack = stack;
        this.publisher = publisher;
        this.edge = edge;
        this.out = out;
        this.origin = HostAndPort.fromParts(
                SampleOrigin.HOST, stack.origin().httpsAddress().getPort());
    }

    void run() throws IOException, InterruptedException {
        ScriptedActor actor = new ScriptedActor(NAME);
        ActorClient client = clientOf(actor);

        long start = step("Create the Actor " + NAME + ", allow it " + origin + ", and resume it.");
        publish(actor.enter(ActorState.SUSPENDED));
        publish(actor.allow(passthrough(SampleOrigin.HOST)));
        publish(actor.enter(ActorState.RUNNING));
        result("Three mutations went through Kafka and the resolver to the edge", since(start));

        start = step("Make a TLS request through the gateway, with the Actor's certificate.");
        double lookupsBefore = lookups();
        fetch(client);
        check(lookups() == lookupsBefore + 1, "the first request should cause one lookup");
        result("200 OK, after one lookup at the edge", since(start));

        start = step("Ask for " + OTHER_HOST + ", which the policy does not name.");
        requireOtherHostRefused(client);
        result("Refused on its SNI", since(start));

        start = step("Repeat the allowed request " + REPEATS + " times, each in a new tunnel.");
        for (int i = 0; i < REPEATS; i++) {
            fetch(client);
        }
        check(lookups() == lookupsBefore + 1, "repeated requests caused a lookup");
        result("No further lookup; each request, with its two handshakes", since(start) / REPEATS);

        step("Start a streaming download, and replace the policy.");
        result("Cut, from publishing to the client's reset", cut(client, actor.allow(passthrough("*.sluice.test"))));

        step("Start another under the new policy, and suspend the Actor.");
        result("Cut, from publishing to the client's reset", cut(client, actor.enter(ActorState.SUSPENDED)));

        step("Delete the Actor, recreate it with the same name and policy, and try both certificates.");
        publish(actor.enter(ActorState.DELETED));
        ScriptedActor namesake = new ScriptedActor(NAME);
        publish(namesake.runWith(passthrough(SampleOrigin.HOST)));
        fetch(clientOf(namesake));
        start = System.nanoTime();
        requireCertificateRefused(client);
        result("The new one works. The old one gets 403, after the grant wait", since(start));

        showIngress();
    }

    private void showIngress() throws IOException, InterruptedException {
        DevFolder folder = stack.folder();
        IngressCaller caller = new IngressCaller(
                folder.endpoint("ingress"), MutualTls.load(folder.clientCredential(), folder.roots()));
        ScriptedActor sleeper = new ScriptedActor(SLEEPER);
        publish(sleeper.enter(ActorState.SUSPENDED));

        long start = step(
                "Call the suspended " + SLEEPER + " through the ingress. Stand-ins play Substrate and its worker.");
        call(caller, 1);
        sleeper.skipVersion();
        result("200 OK, after one ResumeActor call woke it", since(start));

        start = step("Call it " + REPEATS + " times more.");
        for (int i = 0; i < REPEATS; i++) {
            call(caller, 0);
        }
        result("No further ResumeActor call; each request", since(start) / REPEATS);

        start = step("Suspend it, and call it again.");
        publish(sleeper.enter(ActorState.SUSPENDED));
        while (stack.standIns().hosts(SLEEPER)) {
            check(since(start) < PATIENCE.toNanos(), "the stand-in worker still hosts the Actor");
            Thread.sleep(1);
        }
        start = System.nanoTime();
        call(caller, 1);
        result("200 OK: one more call woke it, and the caller saw no error", since(start));
    }

    private void call(IngressCaller caller, int expectedResumes) throws IOException, InterruptedException {
        long before = stack.standIns().resumeCalls();
        HttpResponse<String> response = caller.get(SLEEPER);
        check(
                response.statusCode() == 200 && response.body().contains(SLEEPER.toString()),
                "the ingress answered " + response.statusCode() + " " + response.body());
        long resumes = stack.standIns().resumeCalls() - before;
        check(resumes == expectedResumes, "the request made " + resumes + " ResumeActor calls, not " + expectedResumes);
    }

    private void publish(Mutation mutation) throws InterruptedException {
        check(
                edge.awaitPositions(List.of(publisher.publish(mutation).join()), PATIENCE),
                "the edge did not serve the change");
    }

    private void fetch(ActorClient client) throws IOException {
        try (Socket response = client.get(origin, true, "/")) {
            check(
                    ActorClient.readUntil("\n", response.getInputStream()).equals(SampleOrigin.GREETING),
                    "the origin's answer did not arrive intact");
        }
    }

    private void requireOtherHostRefused(ActorClient client) throws IOException {
        double deniedBefore = denials();
        try {
            client.get(HostAndPort.fromParts(OTHER_HOST, origin.getPort()), true, "/")
                    .close();
        } catch (SSLHandshakeException | SocketException closed) {
            // A name that does not resolve would end the same way, so ask the gateway for its reason.
            check(denials() == deniedBefore + 1, "the connection closed, but not for want of a rule");
            return;
        }
        check(false, "the gateway let it through");
    }

    private void requireCertificateRefused(ActorClient client) throws IOException {
        try {
            client.connect(origin).close();
        } catch (RefusedException refusal) {
            check(refusal.status() == 403, "the gateway answered " + refusal.getMessage());
            return;
        }
        check(false, "the gateway accepted the old certificate");
    }

    private long cut(ActorClient client, Mutation revocation) throws IOException, InterruptedException {
        Socket response = client.get(origin, true, "/stream");
        ActorClient.readUntil("line 2\n", response.getInputStream());
        Download download = new Download(response);
        long start = System.nanoTime();
        publisher.publish(revocation).join();
        try {
            return download.cutAtNanos().get(PATIENCE.toSeconds(), TimeUnit.SECONDS) - start;
        } catch (ExecutionException | TimeoutException e) {
            throw CommandException.no("step " + steps + " failed: the download was not cut (" + e + ")");
        }
    }

    private ActorClient clientOf(ScriptedActor actor) {
        return new ActorClient(
                stack.folder().endpoint("egress"),
                stack.pki()
                        .tls(stack.pki()
                                .authority()
                                .issueActor(actor.identity(), ActorCertificates.DEFAULT, Duration.ofHours(1))));
    }

    private List<EgressRule> passthrough(String pattern) {
        return List.of(EgressRule.newBuilder()
                .setTlsPassthrough(TlsPassthroughRule.newBuilder()
                        .addHostnames(pattern)
                        .setPorts(Ports.newBuilder().addNumbers(origin.getPort())))
                .build());
    }

    private double lookups() {
        return stack.meters()
                .get("sluice.edge.subscribes")
                .tag("type", "EffectiveEgressPolicy")
                .counter()
                .count();
    }

    private double denials() {
        return stack.meters().find("sluice.egress.decisions").tag("outcome", "no_rule").counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }

    private long step(String narration) {
        out.println();
        out.println(++steps + ". " + narration);
        return System.nanoTime();
    }

    private void result(String outcome, long nanos) {
        out.println(String.format(Locale.ROOT, "   %s: %.1f ms", outcome, nanos / 1e6));
    }

    private void check(boolean held, String otherwise) {
        if (!held) {
            throw CommandException.no("step " + steps + " failed: " + otherwise);
        }
    }

    private static long since(long startNanos) {
        return System.nanoTime() - startNanos;
    }
}
