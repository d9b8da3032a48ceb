package io.sluice.cli.status;

import io.sluice.api.name.ActorName;
import io.sluice.cli.CommandException;
import io.sluice.cli.client.ReadingCommand;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice status}: whether changes are arriving, or whether one Actor's has. */
@Command(
        name = "status",
        description = {
            "Shows each stage's lag and the connected gateways, or what each gateway has acknowledged of an Actor.",
            "Exits 1 if a stage is stalled or a gateway is not current, and 3 if a stage is down or cannot be asked."
                    + " Each stage has 3s to answer, unless --timeout is given."
        },
        footer = {
            "%nExamples:",
            "  sluice status --resolver r1:7701,r2:7701 --edge edges:7702 --bootstrap kafka:9092",
            "  sluice status shop/agent"
        })
public final class StatusCommand extends ReadingCommand {
    @Parameters(index = "0", arity = "0..1", paramLabel = "ATESPACE/NAME", description = "An Actor.")
    private @Nullable ActorName actor;

    @Option(
            names = "--stalled-after",
            paramLabel = "DURATION",
            defaultValue = "${env:SLUICE_STALLED_AFTER:-10s}",
            description = "How much delay a stage may add before it counts as stalled (default: 10s).")
    private Duration stalledAfter = Duration.ZERO;

    @Override
    protected void run() {
        if (stalledAfter.compareTo(Duration.ofSeconds(2)) < 0) {
            throw CommandException.badInput("--stalled-after must be at least 2s, since heartbeats are a second apart");
        }
        boolean typed = spec.commandLine().getParseResult().hasMatchedOption("--timeout");
        try (Survey survey = Survey.open(deployment, typed ? timeout : Survey.PATIENCE)) {
            if (actor == null) {
                report(survey.pipeline(stalledAfter));
            } else {
                report(survey.actor(actor));
            }
        }
    }

    private void report(PipelineStatus status) {
        print(json ? StatusJson.of(status) : StatusText.of(status));
        Optional<Stage> first = status.stalled()
                .or(() -> status.stages().stream()
                        .filter(stage -> stage.health() == Health.UNKNOWN)
                        .findFirst());
        if (first.isPresent()) {
            Stage stage = first.get();
            throw switch (stage.health()) {
                case STALLED -> CommandException.no(stage.name() + " stalled: " + stage.detail());
                case DOWN -> CommandException.unreachable(stage.name() + " down: " + stage.detail());
                default -> CommandException.unreachable(stage.name() + " unknown: " + stage.detail());
            };
        }
    }

    private void report(ActorStatus status) {
        boolean unknown = status.generation() != null && status.uid().isEmpty();
        if (unknown && status.holders().isEmpty() && status.problems().isEmpty()) {
            throw CommandException.no("there is no Actor " + status.actor());
        }
        print(json ? StatusJson.of(status) : StatusText.of(status));
        if (!status.problems().isEmpty()) {
            throw CommandException.unreachable(String.join("; ", status.problems()));
        }
        long behind = status.holders().stream()
                .filter(holder -> holder.state() != ActorStatus.State.CURRENT)
                .count();
        if (behind > 0) {
            throw CommandException.no("what is in force is not acknowledged by " + Wording.count(behind, "gateway"));
        }
    }
}
