package io.sluice.cli.flags;

import com.google.common.net.HostAndPort;
import io.sluice.cli.CommandException;
import io.sluice.cli.dev.DevFolder;
import io.sluice.cli.launch.ClientLoop;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * The deployment that a client command talks to: the one that its flags name or, if they name no address at all, a
 * {@code dev} stack. The two never mix, so a command cannot read from one deployment and write to another.
 */
public final class ClientFlags {
    private static final List<String> ADDRESS_FLAGS =
            List.of("--resolver", "--edge", "--bootstrap", "--registry", "--kafka-config");

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command = CommandSpec.create();

    @Mixin
    private DevFlag dev = new DevFlag();

    @Option(
            names = "--resolver",
            paramLabel = "HOST:PORT",
            split = ",",
            defaultValue = "${env:SLUICE_RESOLVER}",
            description = "A resolver's read API. May be repeated, and each is then tried in turn.")
    private @Nullable List<HostAndPort> resolvers;

    @Mixin
    private EdgeFlags edges = new EdgeFlags();

    @Mixin
    private KafkaFlags kafka = new KafkaFlags();

    @Mixin
    private TlsFlags tls = new TlsFlags();

    /** The dev stack's folder, if that is what this command talks to. */
    public Optional<DevFolder> dev() {
        boolean hasAddress = resolvers != null || edges.given() || kafka.given();
        return dev.unless(command.commandLine().getParseResult(), ADDRESS_FLAGS, hasAddress);
    }

    public Topics topics() {
        return kafka.topics();
    }

    public KafkaSettings kafka() {
        return dev().map(folder -> KafkaSettings.of(
                        topics(), folder.endpoint("kafka").toString(), "http://" + folder.endpoint("registry")))
                .orElseGet(kafka::settingsWithRegistry);
    }

    /** For a command that can do without Kafka, and never needs the registry. */
    public Optional<KafkaSettings> kafkaIfGiven() {
        return dev().isPresent() ? Optional.of(kafka()) : kafka.settingsIfGiven();
    }

    public List<HostAndPort> resolvers() {
        return dev().map(folder -> List.of(folder.endpoint("resolver")))
                .or(() -> Optional.ofNullable(resolvers))
                .orElseThrow(() ->
                        CommandException.badInput("give a resolver's address with --resolver or SLUICE_RESOLVER"));
    }

    public List<HostAndPort> edges() {
        return dev().map(folder -> List.of(folder.endpoint("edge"))).orElseGet(edges::edges);
    }

    public GrpcTransport transport() {
        return roleTransport().forCommand(ClientLoop.get());
    }

    /** For a process that runs long. */
    public GrpcTransport roleTransport() {
        return dev().filter(folder -> !tls.given())
                .map(DevFolder::requireRunning)
                .map(folder -> GrpcTransport.secure(MutualTls.load(folder.clientCredential(), folder.roots())))
                .orElseGet(tls::transport);
    }
}
