package io.sluice.cli.client;

import io.sluice.api.name.Labels;
import io.sluice.cli.CommandException;
import io.sluice.cli.input.Intent;
import io.sluice.cli.input.PolicyFile;
import io.sluice.events.DocumentChange;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.substrate.EgressRule;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice policy}: an Actor's policy documents. */
@Command(
        name = "policy",
        description = "Sets, prints or deletes one of an Actor's policy documents.",
        footer = {"%nExample:", "  sluice policy set shop/agent -f policy.yaml"},
        subcommands = {PolicyCommand.Put.class, PolicyCommand.Get.class, PolicyCommand.Delete.class})
public final class PolicyCommand {
    static final class DocumentOption {
        @Option(names = "--name", paramLabel = "DOC", description = "The document's name (default: default).")
        private String name = DocumentChange.DEFAULT_NAME;

        String name() {
            return Labels.require("--name", name);
        }

        String of(ActorArgument actor) {
            return "policy " + name + " of " + actor.name();
        }
    }

    @Command(
            name = "set",
            description = {
                "Sets a document from a file in Substrate's YAML or JSON format.",
                "A change cuts the Actor's tunnels. Setting the same rules again does nothing."
            },
            footer = {
                "%nExample:",
                "  echo 'rules: [{http: {hostnames: [example.com]}}]' | sluice policy set shop/agent -f -"
            })
    static final class Put extends WritingCommand {
        @Mixin
        private ActorArgument actor = new ActorArgument();

        @Mixin
        private FileOption file = new FileOption();

        @Mixin
        private DocumentOption document = new DocumentOption();

        @Override
        void run() {
            List<EgressRule> rules = PolicyFile.read(file.source(), actor.name().atespace(), document.name());
            deliver(Intent.setDocument(actor.name(), document.name(), rules), document.of(actor), "set");
        }
    }

    @Command(
            name = "get",
            description = "Prints a document in a form that `policy set` accepts.",
            footer = {"%nExample:", "  sluice policy get shop/agent > policy.yaml"})
    static final class Get extends ReadingCommand {
        @Mixin
        private ActorArgument actor = new ActorArgument();

        @Mixin
        private DocumentOption document = new DocumentOption();

        @Override
        void run() {
            String name = document.name();
            try (Directory directory = openDirectory()) {
                List<EgressRule> rules = rulesOf(directory.require(actor.name()), name);
                print(json ? Formats.policyJson(rules) : Formats.policyYaml(rules));
            }
        }

        private List<EgressRule> rulesOf(ActorDescription present, String name) {
            if (present.getRejection().getSpoiledDocumentsList().contains(name)) {
                throw CommandException.no(
                        document.of(actor) + " is not in force: " + ActorText.rejection(present.getRejection()));
            }
            return present.getDocumentsList().stream()
                    .filter(candidate -> candidate.getName().equals(name) && !candidate.getDeleted())
                    .findAny()
                    .map(DocumentDescription::getRulesList)
                    .orElseThrow(() -> Directory.noSuchDocument(actor.name(), name));
        }
    }

    @Command(
            name = "delete",
            description = "Deletes a document, and cuts the Actor's tunnels.",
            footer = {"%nExample:", "  sluice policy delete shop/agent --name mirrors"})
    static final class Delete extends WritingCommand {
        @Mixin
        private ActorArgument actor = new ActorArgument();

        @Mixin
        private DocumentOption document = new DocumentOption();

        @Override
        void run() {
            deliver(Intent.deleteDocument(actor.name(), document.name()), document.of(actor), "deleted");
        }
    }
}
