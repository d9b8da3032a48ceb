package io.sluice.cli;

import com.google.common.net.HostAndPort;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.cli.client.ActorCommand;
import io.sluice.cli.client.ApplyCommand;
import io.sluice.cli.client.BlockCommand;
import io.sluice.cli.client.CertCommand;
import io.sluice.cli.client.ClientCommand;
import io.sluice.cli.client.GetCommand;
import io.sluice.cli.client.ListCommand;
import io.sluice.cli.client.PolicyCommand;
import io.sluice.cli.client.RejectedCommand;
import io.sluice.cli.client.WatchCommand;
import io.sluice.cli.completion.CompletionCommand;
import io.sluice.cli.console.ConsoleCommand;
import io.sluice.cli.demo.DemoCommand;
import io.sluice.cli.dev.DevCommand;
import io.sluice.cli.dev.PkiCommand;
import io.sluice.cli.explain.ExplainCommand;
import io.sluice.cli.flags.Values;
import io.sluice.cli.forward.ForwardCommand;
import io.sluice.cli.history.HistoryCommand;
import io.sluice.cli.hold.HoldCommand;
import io.sluice.cli.launch.ClassArchive;
import io.sluice.cli.launch.ClientLoop;
import io.sluice.cli.launch.WarmUp;
import io.sluice.cli.rebuild.RebuildCommand;
import io.sluice.cli.role.BridgeCommand;
import io.sluice.cli.role.EdgeCommand;
import io.sluice.cli.role.EgressCommand;
import io.sluice.cli.role.IngressCommand;
import io.sluice.cli.role.ResolverCommand;
import io.sluice.cli.setup.TopicsCommand;
import io.sluice.cli.status.StatusCommand;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The {@code sluice} command. */
@Command(
        name = "sluice",
        description = "Delivers egress policy to gateways on demand, and revokes it in milliseconds.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {"%nExample:", "  sluice demo", "  sluice get --help"},
        usageHelpWidth = 100)
public final class Main {
    private static final List<Class<?>> SUBCOMMANDS = List.of(
            DemoCommand.class,
            DevCommand.class,
            ResolverCommand.class,
            EdgeCommand.class,
            EgressCommand.class,
            IngressCommand.class,
            BridgeCommand.class,
            ForwardCommand.class,
            TopicsCommand.class,
            RebuildCommand.class,
            HoldCommand.class,
            ActorCommand.class,
            PolicyCommand.class,
            ApplyCommand.class,
            BlockCommand.Impose.class,
            BlockCommand.Lift.class,
            CertCommand.class,
            PkiCommand.class,
            GetCommand.class,
            HistoryCommand.class,
            ListCommand.class,
            ExplainCommand.class,
            RejectedCommand.class,
            StatusCommand.class,
            WatchCommand.class,
            ConsoleCommand.class,
            CompletionCommand.class);

    private Main() {}

    public static void main(String[] args) {
        ClassArchive.check();
        List<Class<?>> subcommands = subcommandsFor(args);
        boolean connects = subcommands.size() == 1 && connects(subcommands.getFirst());
        if (connects) {
            WarmUp.curve();
        }
        // gRPC logs through java.util.logging, whose default handler would write among a command's output.
        LogManager.getLogManager().reset();
        if (connects) {
            Logging.forCommand();
            WarmUp.grpc();
        }
        PrintWriter out = new StandardOutput();
        CommandLine command = commandLine(subcommands).setOut(out);
        int exitCode = command.execute(args);
        if (out.checkError() && exitCode == 0) {
            exitCode = Failures.execution(CommandException.unreachable("cannot write the output"), command.getErr());
        }
        if (exitCode == 0 && connects && !askedForHelp(command)) {
            ClassArchive.learn();
        }
        WarmUp.finish();
        ClientLoop.stop();
        System.exit(exitCode);
    }

    /** The whole command, for a caller that supplies the output streams and wants the exit code. */
    public static CommandLine commandLine() {
        return commandLine(SUBCOMMANDS);
    }

    /** Only the one that is named, if possible: reading every subcommand's flags takes as long as running one. */
    private static List<Class<?>> subcommandsFor(String[] args) {
        for (Class<?> subcommand : SUBCOMMANDS) {
            if (args.length > 0
                    && subcommand != CompletionCommand.class
                    && subcommand.getAnnotation(Command.class).name().equals(args[0])) {
                return List.of(subcommand);
            }
        }
        return SUBCOMMANDS;
    }

    private static boolean connects(Class<?> command) {
        for (Class<?> subcommand : command.getAnnotation(Command.class).subcommands()) {
            if (connects(subcommand)) {
                return true;
            }
        }
        return ClientCommand.class.isAssignableFrom(command);
    }

    private static boolean askedForHelp(CommandLine command) {
        return command.getParseResult().asCommandLineList().stream()
                .anyMatch(level -> level.isUsageHelpRequested() || level.isVersionHelpRequested());
    }

    private static CommandLine commandLine(List<Class<?>> subcommands) {
        CommandLine root = new CommandLine(new Main());
        subcommands.forEach(root::addSubcommand);
        return root.setExpandAtFiles(false)
                .registerConverter(ActorName.class, Values.converter(ActorName::parse))
                .registerConverter(Uid.class, Values.converter(Uid::new))
                .registerConverter(Duration.class, Values.converter(Values::duration))
                .registerConverter(HostAndPort.class, Values.converter(Values::hostAndPort))
                .registerConverter(InetSocketAddress.class, Values.converter(Values::listenAddress))
                .setParameterExceptionHandler((failure, args) -> Failures.usage(failure))
                .setExecutionExceptionHandler(
                        (failure, command, parsed) -> Failures.execution(failure, command.getErr()));
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"sluice " + Objects.requireNonNullElse(version, "(unpackaged)")};
        }
    }
}
