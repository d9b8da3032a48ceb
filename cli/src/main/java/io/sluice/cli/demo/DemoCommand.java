package io.sluice.cli.demo;

import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.dev.DevStack;
import io.sluice.cli.flags.GatewayFlags;
import io.sluice.cli.flags.IngressFlags;
import io.sluice.cli.role.Lifetime;
import io.sluice.pep.client.EdgeReader;
import io.sluice.publisher.Publisher;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code sluice demo}. */
@Command(
        name = "demo",
        description = "A narrated tour on a temporary dev stack. Exits 0 only if each step behaved.",
        footer = {"%nExample:", "  sluice demo"})
public final class DemoCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() throws IOException, InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        try (Lifetime lifetime = new Lifetime()) {
            Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
            DevFolder folder = new DevFolder(lifetime.temporaryFolder(temporary, "sluice-demo"));
            out.println("Starting a Kafka broker, a resolver, an edge and both gateways on loopback...");
            long start = System.nanoTime();
            DevStack stack = DevStack.start(folder, true, new GatewayFlags(), new IngressFlags(), lifetime);
            out.println(String.format(Locale.ROOT, "Ready in %.1f s.", (System.nanoTime() - start) / 1e9));

            GrpcTransport transport = GrpcTransport.secure(MutualTls.load(folder.clientCredential(), folder.roots()));
            EdgeReader edge = lifetime.own(EdgeReader.connect(List.of(folder.endpoint("edge")), transport));
            new Tour(stack, lifetime.own(Publisher.open(stack.kafka())), edge, out).run();
        }
        out.println();
        out.println("Every step behaved. These times are a cold JVM's; `make bench` measures a warm one under load.");
        return 0;
    }
}
