package io.sluice.cli.flags;

import com.google.common.net.HostAndPort;
import io.sluice.cli.CommandException;
import io.sluice.cli.dev.DevFolder;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.Topics;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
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

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            defaultValue = "${env:SLUICE_DIR}",
            description = "The folder of the dev stack to use when no address is given (default: .sluice).")
    private @Nullable Path dir;

    @Option(
            names = "--resolver",
            paramLabel = "HOST:PORT",
            defaultValue = "${env:SLUICE_RESOLVER}",
            description = "A resolver's read API.")
    private @Nullable HostAndPort resolver;

    @Mixin
    private EdgeFlags edges = new EdgeFlags();

    @Mixin
    private KafkaFlags kafka = new KafkaFlags();

    @Mixin
    private TlsFlags tls = new TlsFlags();

    /** The dev stack's folder, if that is what this command talks to. What is typed wins over the environment. */
    public Optional<DevFolder> dev() {
        ParseResult typed = command.commandLine().getParseResult();
        boolean wantsDev = typed.hasMatchedOption("--dir");
        boolean wantsOther = ADDRESS_FLAGS.stream().anyMatch(typed::hasMatchedOption);
        if (!wantsDev && !wantsOther) {
            wantsDev = dir != null;
            wantsOther = resolver != null || edges.given() || kafka.given();
        }
        if (wantsDev && wantsOther) {
            throw CommandException.badInput("both a dev stack (--dir or SLUICE_DIR) and addresses ("
                    + String.join(", ", ADDRESS_FLAGS) + " or their variables) are given; give one or the other");
        }
        return wantsOther ? Optional.empty() : Optional.of(new DevFolder(dir == null ? Path.of(".sluice") : dir));
    }

    public Topics topics() {
        return kafka.topics();
    }

    public KafkaSettings kafka() {
        return dev().map(folder -> KafkaSettings.of(
                        topics(), folder.endpoint("kafka").toString(), "http://" + folder.endpoint("registry")))
                .orElseGet(kafka::settingsWithRegistry);
    }

    public HostAndPort resolver() {
        return dev().map(folder -> folder.endpoint("resolver"))
                .or(() -> Optional.ofNullable(resolver))
                .orElseThrow(() ->
                        CommandException.badInput("give a resolver's address with --resolver or SLUICE_RESOLVER"));
    }

    public List<HostAndPort> edges() {
        return dev().map(folder -> List.of(folder.endpoint("edge"))).orElseGet(edges::edges);
    }

    public GrpcTransport transport() {
        return dev().filter(folder -> !tls.given())
                .map(DevFolder::requireRunning)
                .map(folder -> GrpcTransport.secure(MutualTls.load(folder.clientCredential(), folder.roots())))
                .orElseGet(tls::transport);
    }
}
