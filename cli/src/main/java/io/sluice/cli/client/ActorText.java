package io.sluice.cli.client;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.rule.Rules;
import io.sluice.pep.client.PolicyUpdate;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.BlockDescription;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.proto.directory.RejectionDescription;
import io.sluice.proto.substrate.EgressRule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Output for people. */
public final class ActorText {
    private static final String NONE = "-";
    private static final int GAP = 2;

    /** Other producers wrote some of this text, and it must not steer the terminal. */
    private static final CharMatcher CONTROL = CharMatcher.javaIsoControl();

    private ActorText() {}

    static String describe(ActorDescription actor) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("Actor", Directory.nameOf(actor).toString()));
        if (actor.hasBlock()) {
            rows.add(List.of("Blocked", block(actor.getBlock())));
            if (actor.getUid().isEmpty()) {
                rows.add(List.of("UID", "none, as no Actor has this name"));
                return columns(rows);
            }
        }
        rows.add(List.of("UID", orNone(actor.getUid())));
        rows.add(List.of(
                "State", state(actor) + " (version " + actor.getLifecycle().getVersion() + ")"));
        rows.add(List.of("Worker", orNone(actor.getLifecycle().getWorkerAddress())));
        rows.add(List.of("Created", Times.instant(actor.getCreateTime()).toString()));
        String author = by(actor.getAuthor());
        rows.add(List.of("Updated", Times.instant(actor.getUpdateTime()) + author + " through " + actor.getSource()));
        rows.add(List.of("Position", actor.getPartition() + ":" + actor.getPosition()));
        Stream<String> shared = actor.getSharedDocumentsList().stream()
                .map(document -> versioned(document, ", shared by atespace " + actor.getAtespace()));
        addList(rows, "Documents", Stream.concat(documents(actor).map(document -> versioned(document, "")), shared));
        if (!actor.getDenial().isEmpty()) {
            rows.add(List.of("Denied", actor.getDenial()));
        }
        if (actor.hasRejection()) {
            rows.add(List.of("Rejected", rejection(actor.getRejection())));
        }
        rows.add(List.of(
                "Generation", actor.getGeneration().isEmpty() ? "none, so it has no access" : actor.getGeneration()));
        if (actor.getSharedPending()) {
            rows.add(List.of("Pending", "a change of shared documents is on its way, and brings the rules below"));
        }
        addList(
                rows,
                actor.getSharedPending() ? "Next" : "In force",
                actor.getEffectiveRulesList().stream().map(Rules::describe));
        return columns(rows);
    }

    /** Puts a heading above lines made by {@link #row}. */
    static String table(List<List<String>> actors) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("ACTOR", "STATE", "DOCUMENTS", "GENERATION", "UID"));
        rows.addAll(actors);
        return aligned(rows);
    }

    static List<String> row(ActorDescription actor) {
        StringJoiner documents = new StringJoiner(",").setEmptyValue(NONE);
        for (DocumentDescription document : actor.getDocumentsList()) {
            if (!document.getDeleted()) {
                documents.add(document.getName());
            }
        }
        return List.of(
                printable(actor.getAtespace() + "/" + actor.getName()),
                printable(state(actor)),
                printable(documents.toString()),
                printable(generation(actor)),
                printable(orNone(actor.getUid())));
    }

    static String update(Instant time, ActorIdentity actor, PolicyUpdate update) {
        String change = update.generation() == null ? "no policy in force" : "generation " + update.generation();
        StringBuilder text = new StringBuilder(printable(time + "  " + actor + "  " + change));
        for (EgressRule rule : update.rules()) {
            text.append("\n  ").append(printable(Rules.describe(rule)));
        }
        return text.toString();
    }

    /** Why a record was rejected, and what mends it. */
    public static String rejection(RejectionDescription rejection) {
        List<String> spoiled = new ArrayList<>();
        if (rejection.getLifecycleSpoiled()) {
            spoiled.add("the state");
        }
        rejection.getSpoiledDocumentsList().forEach(document -> spoiled.add("policy " + document));
        return printable("a record was rejected (" + rejection.getReason() + ")"
                + (spoiled.isEmpty() ? "" : "; set " + String.join(" and ", spoiled) + " again"));
    }

    /** The same for an atespace, which has no state to set. */
    static String sharedRejection(RejectionDescription rejection) {
        return rejection(rejection.toBuilder().clearLifecycleSpoiled().build())
                + (rejection.getSpoiledDocumentsCount() == 0 ? "; set or delete any shared policy" : "");
    }

    static String running(long actors, String atespace) {
        return actors + (actors == 1 ? " running Actor" : " running Actors") + " of atespace " + atespace;
    }

    /** An Actor's unresolved rejection, and the commands that mend it. */
    static String repair(ActorDescription actor) {
        ActorName name = Directory.nameOf(actor);
        RejectionDescription rejection = actor.getRejection();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("Actor", name.toString()));
        rows.add(List.of(
                "Record",
                actor.getPartition() + ":" + rejection.getOffset() + ", logged at "
                        + Times.instant(rejection.getLogTime())));
        rows.add(List.of("Reason", rejection.getReason()));
        List<String> commands = new ArrayList<>();
        if (actor.getUid().isEmpty()) {
            commands.add("sluice actor create " + name + " --uid UID");
        } else if (rejection.getLifecycleSpoiled()) {
            commands.add("sluice actor resume|suspend " + name);
        }
        for (String document : rejection.getSpoiledDocumentsList()) {
            commands.add("sluice policy set " + name + " --name " + document + " -f FILE");
        }
        addList(rows, "To mend", commands.stream());
        return columns(rows);
    }

    /** The generation in force, or why there is none. */
    private static String generation(ActorDescription actor) {
        if (actor.hasBlock()) {
            return "blocked " + block(actor.getBlock());
        }
        return actor.hasRejection() ? "rejected" : orNone(actor.getGeneration());
    }

    private static String block(BlockDescription block) {
        return Times.instant(block.getLogTime()) + by(block.getAuthor());
    }

    private static String versioned(DocumentDescription document, String note) {
        return document.getName() + " (version " + document.getVersion() + note + ")";
    }

    private static String by(String author) {
        return author.isEmpty() ? "" : " by " + author;
    }

    public static String state(ActorDescription actor) {
        String state = actor.getLifecycle().getState();
        return state.isEmpty() ? "unknown" : Ascii.toLowerCase(state);
    }

    private static Stream<DocumentDescription> documents(ActorDescription actor) {
        return actor.getDocumentsList().stream().filter(document -> !document.getDeleted());
    }

    private static void addList(List<List<String>> rows, String label, Stream<String> values) {
        List<String> lines = values.toList();
        rows.add(List.of(label, lines.isEmpty() ? NONE : lines.getFirst()));
        lines.stream().skip(1).forEach(line -> rows.add(List.of("", line)));
    }

    public static String columns(List<List<String>> rows) {
        return aligned(rows.stream()
                .map(row -> row.stream().map(ActorText::printable).toList())
                .toList());
    }

    /** The cells are printable already. */
    private static String aligned(List<List<String>> rows) {
        int last = rows.getFirst().size() - 1;
        int[] widths = new int[last];
        int lastCells = 0;
        for (List<String> row : rows) {
            for (int column = 0; column < last; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length() + GAP);
            }
            lastCells += row.get(last).length() + 1;
        }
        StringBuilder text =
                new StringBuilder(rows.size() * IntStream.of(widths).sum() + lastCells);
        for (List<String> row : rows) {
            for (int column = 0; column < last; column++) {
                String cell = row.get(column);
                text.append(cell).repeat(' ', widths[column] - cell.length());
            }
            text.append(row.get(last)).append('\n');
        }
        return text.toString();
    }

    private static String orNone(String text) {
        return text.isEmpty() ? NONE : text;
    }

    public static String printable(String text) {
        // Few texts have any, and this finds that out several times as fast as the matcher.
        for (int i = 0; i < text.length(); i++) {
            if (Character.isISOControl(text.charAt(i))) {
                return CONTROL.replaceFrom(text, '?');
            }
        }
        return text;
    }
}
