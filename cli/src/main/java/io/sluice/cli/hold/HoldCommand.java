package io.sluice.cli.hold;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Status;
import io.sluice.cli.CommandException;
import io.sluice.cli.flags.ClientFlags;
import io.sluice.pep.client.PolicyClient;
import io.sluice.proto.control.GatewayControlGrpc;
import io.sluice.proto.control.HoldRequest;
import io.sluice.proto.control.HoldResponse;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.tls.grpc.Reply;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code sluice hold}. It talks to the gateways alone, because it is for when nothing else works. */
@Command(
        name = "hold",
        description = "Has gateways enforce their last state past --max-staleness, to ride out a long outage.",
        footer = {
            "%nExample:",
            "  sluice hold --for 30m --gateway egress-0:7723,egress-1:7723 --tls-cert me.pem --tls-ca ca.pem"
        })
public final class HoldCommand implements Callable<Integer> {
    @Option(
            names = "--for",
            paramLabel = "DURATION",
            description = "How long from now, in place of any earlier hold; at most 24h.")
    private @Nullable Duration length;

    @Option(names = "--release", description = "End the hold now. Whatever is stale is cut.")
    private boolean release;

    @Option(
            names = "--gateway",
            paramLabel = "HOST:PORT",
            split = ",",
            arity = "1..*",
            defaultValue = "${env:SLUICE_GATEWAY}",
            description = "The control port of one gateway. Name each gateway, and not a load balancer.")
    private @Nullable List<HostAndPort> gateways;

    @Option(
            names = "--server-name",
            paramLabel = "HOST",
            defaultValue = "${env:SLUICE_SERVER_NAME}",
            description = "The name in the gateways' certificates (default: the host of each --gateway).")
    private @Nullable String serverName;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            defaultValue = "${env:SLUICE_TIMEOUT:-10s}",
            description = "How long to wait for each gateway (default: 10s).")
    private Duration timeout = Duration.ZERO;

    @Mixin
    private ClientFlags deployment = new ClientFlags();

    @Spec
    private CommandSpec spec = CommandSpec.create();

    private record Call(HostAndPort gateway, ManagedChannel channel, Future<HoldResponse> response) {}

    @Override
    public Integer call() throws InterruptedException {
        Duration asked = askedLength();
        List<HostAndPort> named = namedGateways();
        GrpcTransport transport = deployment.transport();
        Instant until = Instant.now().plus(asked).truncatedTo(ChronoUnit.SECONDS);
        // All at once, so that a dead gateway delays no other.
        List<Call> calls =
                named.stream().map(gateway -> ask(gateway, transport, asked)).toList();

        PrintWriter out = spec.commandLine().getOut();
        List<String> unconfirmed = new ArrayList<>();
        for (Call call : calls) {
            try {
                boolean ready = call.response().get().getReady();
                out.println(call.gateway() + (release ? " released" : " held until " + until) + caveat(ready));
            } catch (ExecutionException e) {
                unconfirmed.add(
                        call.gateway() + " (" + Status.fromThrowable(e).getCode() + ": " + Reply.explain(e) + ")");
            } finally {
                call.channel().shutdownNow();
            }
        }
        out.flush();
        if (!unconfirmed.isEmpty()) {
            throw CommandException.unreachable("not confirmed by " + String.join(", ", unconfirmed));
        }
        return ExitCode.OK;
    }

    private Duration askedLength() {
        if (release == (length != null)) {
            throw CommandException.badInput("give either --for DURATION or --release");
        }
        if (length == null) {
            return Duration.ZERO;
        }
        if (length.isZero()) {
            throw CommandException.badInput("--for must be longer than zero; --release ends a hold");
        }
        PolicyClient.requireHoldable(length);
        return length;
    }

    private List<HostAndPort> namedGateways() {
        if (gateways != null) {
            return gateways.stream().distinct().toList();
        }
        return deployment
                .dev()
                .map(folder -> List.of(folder.endpoint("control")))
                .orElseThrow(() -> CommandException.badInput("give each gateway's control port with --gateway"));
    }

    private Call ask(HostAndPort gateway, GrpcTransport transport, Duration asked) {
        ManagedChannelBuilder<?> builder = transport.channel(gateway);
        ManagedChannel channel = (serverName == null ? builder : builder.overrideAuthority(serverName)).build();
        return new Call(
                gateway,
                channel,
                GatewayControlGrpc.newFutureStub(channel)
                        .withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS)
                        .hold(HoldRequest.newBuilder()
                                .setMillis(asked.toMillis())
                                .build()));
    }

    private String caveat(boolean ready) {
        if (ready) {
            return "";
        }
        return release ? ", and is not ready" : ", but is not ready: it has never been current";
    }
}
