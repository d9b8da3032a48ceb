package io.sluice.monitoring;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.sluice.harness.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A metric that a file names, with the label matchers that it selects by, if any. */
public record Mention(String file, String name, String matchers) {
    private static final Pattern NAME =
            Pattern.compile("\\b((?:sluice|jvm|process)_[a-z]+_[a-z0-9_]*[a-z0-9])\\b(?:\\{([^}]*)})?");
    // Prose also has slots, topics and properties whose names start with sluice.
    private static final Pattern NAME_IN_PROSE = Pattern.compile(
            "`(sluice([._])(?:resolver|edge|client|egress|ingress|bridge)\\2[a-z0-9._]*[a-z0-9])(?:\\{([^}]*)})?[` ]");
    private static final Pattern PREFIX_OF_A_TABLE = Pattern.compile("`(sluice[._][a-z._]+[._])…?`");
    private static final Pattern CODE = Pattern.compile("`([a-z0-9._]+)`");

    /** Those of the alerts, the dashboard and the manual. */
    public static List<Mention> all() throws IOException {
        List<Mention> mentions = new ArrayList<>();
        for (String file : List.of("alerts.yaml", "dashboard.json")) {
            Path path =
                    Program.HOME.resolve("infra/deploy/helm/sluice/monitoring").resolve(file);
            mentions.addAll(inQueries(file, Files.readString(path)));
        }
        try (Stream<Path> docs = Files.walk(Program.HOME.resolve("docs"))) {
            for (Path page :
                    docs.filter(path -> path.toString().endsWith(".md")).toList()) {
                mentions.addAll(inProse(page.getFileName().toString(), Files.readString(page)));
            }
        }
        return mentions;
    }

    static List<Mention> inQueries(String file, String text) {
        return NAME.matcher(text.replace("\\\"", "\""))
                .results()
                .map(found -> new Mention(file, found.group(1), Strings.nullToEmpty(found.group(2))))
                .toList();
    }

    /** Whole names, and those in the first column of a table whose heading gives their common start. */
    static List<Mention> inProse(String file, String text) {
        List<Mention> mentions = new ArrayList<>();
        NAME_IN_PROSE
                .matcher(text)
                .results()
                .forEach(found -> mentions.add(new Mention(file, found.group(1), Strings.nullToEmpty(found.group(3)))));
        for (String paragraph : Splitter.on("\n\n").split(text)) {
            List<String> column = paragraph
                    .lines()
                    .filter(line -> line.startsWith("|"))
                    .map(row -> Splitter.on('|').splitToList(row).get(1))
                    .toList();
            Matcher prefix = PREFIX_OF_A_TABLE.matcher(column.isEmpty() ? "" : column.getFirst());
            if (prefix.find()) {
                column.stream()
                        .skip(1)
                        .flatMap(cell -> CODE.matcher(cell).results())
                        .forEach(found -> mentions.add(new Mention(file, prefix.group(1) + found.group(1), "")));
            }
        }
        return mentions;
    }

    /** The bridge is the one role that a dev stack lacks. */
    public boolean isOfTheBridge() {
        return name.matches("sluice[._]bridge[._].*");
    }
}
