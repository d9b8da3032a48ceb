package io.sluice.interop;

import com.google.common.collect.Maps;
import io.sluice.cli.Main;
import io.sluice.harness.Program;
import java.lang.reflect.AnnotatedElement;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** A use of Sluice's image, as a manifest gives it. */
record Container(String name, List<String> args, Map<String, String> environment) {
    static final Path DEPLOY = Program.HOME.resolve("infra/deploy");
    static final String JAVA_OPTIONS = "SLUICE_JAVA_OPTS";

    Container running(String... otherArgs) {
        return new Container(name, List.of(otherArgs), environment);
    }

    Container with(String variable, Object value) {
        Map<String, String> changed = new HashMap<>(environment);
        changed.put(variable, value.toString());
        return new Container(name, args, changed);
    }

    Container replacing(String text, Object replacement) {
        UnaryOperator<String> edit = value -> value.replace(text, replacement.toString());
        return new Container(
                name, args.stream().map(edit).toList(), Map.copyOf(Maps.transformValues(environment, edit::apply)));
    }

    /** Has the real command parse the arguments, and each SLUICE_ variable as the flag that reads it. */
    void parse() {
        List<CommandLine> path =
                Main.commandLine().parseArgs(args.toArray(String[]::new)).asCommandLineList();
        CommandSpec command = path.getLast().getCommandSpec();
        environment.forEach((variable, value) -> {
            if (variable.startsWith("SLUICE_") && !variable.equals(JAVA_OPTIONS)) {
                Main.commandLine().parseArgs(command.name(), flagThatReads(variable, command) + "=" + value);
            }
        });
    }

    private static String flagThatReads(String variable, CommandSpec command) {
        return command.options().stream()
                .filter(option -> reads(option, variable))
                .map(OptionSpec::longestName)
                .findAny()
                .orElseThrow(() -> new AssertionError("sluice " + command.name() + " does not read " + variable));
    }

    private static boolean reads(OptionSpec option, String variable) {
        // The command reads this one itself, because picocli would rewrite a password in it.
        if (variable.equals("SLUICE_DATABASE")) {
            return option.longestName().equals("--database");
        }
        // The annotation, because the model has already replaced the variable by its value.
        return option.userObject() instanceof AnnotatedElement member
                && member.getAnnotation(Option.class).defaultValue().matches("\\$\\{env:" + variable + "[:}].*");
    }
}
