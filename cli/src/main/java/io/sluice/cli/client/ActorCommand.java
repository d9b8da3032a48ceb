package io.sluice.cli.client;

import io.sluice.api.name.Uid;
import io.sluice.cli.input.Intent;
import io.sluice.events.ActorState;
import io.sluice.events.Mutation;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice actor}: an Actor's lifecycle. */
@Command(
        name = "actor",
        description = "Creates, resumes, suspends or deletes an Actor.",
        footer = {"%nExample:", "  sluice actor create shop/agent", "  sluice actor resume shop/agent"},
        subcommands = {
            ActorCommand.Create.class,
            ActorCommand.Resume.class,
            ActorCommand.Suspend.class,
            ActorCommand.Delete.class
        })
public final class ActorCommand {
    @Command(
            name = "create",
            description = "Creates an Actor, suspended and with no policy.",
            footer = {"%nExample:", "  sluice actor create shop/agent"})
    static final class Create extends WritingCommand {
        @Mixin
        private ActorArgument actor = new ActorArgument();

        @Option(names = "--uid", paramLabel = "UID", description = "The UID in its certificate (default: random).")
        private @Nullable Uid uid;

        @Override
        protected void run() {
            List<Mutation> made = deliver(List.of(Intent.create(actor.name(), uid)));
            String outcome = made.isEmpty()
                    ? "unchanged"
                    : "created with UID " + made.getFirst().actor().uid();
            print("actor " + actor.name() + " " + outcome);
        }
    }

    @Command(
            name = "resume",
            description = "Marks an Actor as running, which puts its policy in force.",
            footer = {"%nExample:", "  sluice actor resume shop/agent --worker 10.0.3.7"})
    static final class Resume extends WritingCommand {
        @Mixin
        private ActorArgument actor = new ActorArgument();

        @Option(
                names = "--worker",
                paramLabel = "ADDR",
                description = "The worker that hosts it. Moving a running Actor cuts its tunnels.")
        private @Nullable String worker;

        @Override
        protected void run() {
            deliver(Intent.enter(actor.name(), ActorState.RUNNING, worker), "actor " + actor.name(), "resumed");
        }
    }

    @Command(
            name = "suspend",
            description = "Marks an Actor as suspended, which cuts its tunnels. It keeps its documents.",
            footer = {"%nExample:", "  sluice actor suspend shop/agent"})
    static final class Suspend extends WritingCommand {
        @Mixin
        private ActorArgument actor = new ActorArgument();

        @Override
        protected void run() {
            deliver(Intent.enter(actor.name(), ActorState.SUSPENDED, null), "actor " + actor.name(), "suspended");
        }
    }

    @Command(
            name = "delete",
            description = "Deletes an Actor and its documents, and cuts its tunnels. Its UID cannot be used again.",
            footer = {"%nExample:", "  sluice actor delete shop/agent"})
    static final class Delete extends WritingCommand {
        @Mixin
        private ActorArgument actor = new ActorArgument();

        @Override
        protected void run() {
            deliver(Intent.enter(actor.name(), ActorState.DELETED, null), "actor " + actor.name(), "deleted");
        }
    }
}
