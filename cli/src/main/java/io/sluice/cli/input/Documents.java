package io.sluice.cli.input;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.function.Consumer;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses YAML documents. JSON needs no parser of its own, because YAML 1.2 includes it. */
final class Documents {
    /** Leaves room for indentation and comments around the largest policy that fits in a mutation. */
    static final int MAX_SIZE = 2 * Source.MIB;

    private static final int MAX_PROBLEM_LENGTH = 200;
    private static final LoadSettings SETTINGS = LoadSettings.builder()
            .setSchema(new CoreSchema())
            // The scanner copies an unfinished token at each refill, so a small buffer is slow on a long one.
            .setBufferSize(64 * 1024)
            // GuardedParser holds the limits, and can say where they were passed.
            .setMaxAliasesForCollections(Integer.MAX_VALUE)
            .setCodePointLimit(Integer.MAX_VALUE)
            .build();

    private Documents() {}

    /** Hands each document of {@code text} that is not empty to {@code action}. */
    static void forEach(Source source, String text, int maxFileSize, Consumer<Value> action) {
        // JSON may start with a tab, which the scanner takes only inside brackets.
        StreamReader reader = new StreamReader(SETTINGS, CharMatcher.is('\t').trimLeadingFrom(text));
        GuardedParser parser = new GuardedParser(new ParserImpl(SETTINGS, reader), source, maxFileSize);
        try {
            for (Composer composer = new Composer(SETTINGS, parser); composer.hasNext(); ) {
                Value document = new Value(source, FieldPath.ROOT, composer.next());
                if (!document.isNull()) {
                    action.accept(document);
                }
            }
        } catch (MarkedYamlEngineException e) {
            if ("while scanning an alias".equals(e.getContext())) {
                throw parser.fault(e.getProblemMark(), GuardedParser.NOT_AN_ALIAS);
            }
            // The library's full message shows the line, which could hold anything.
            String context = e.getContext() == null || e.getContext().isEmpty() ? "" : e.getContext() + ", ";
            throw parser.fault(e.getProblemMark(), notYaml(context + e.getProblem()));
        } catch (ReaderException e) {
            long line = text.chars()
                            .limit(text.indexOf(e.getCodePoint()))
                            .filter(c -> c == '\n')
                            .count()
                    + 1;
            throw FieldPath.ROOT.fault(
                    source.at((int) line), notYaml(String.format("found the character U+%04X", e.getCodePoint())));
        } catch (YamlEngineException e) {
            throw source.fault(notYaml(String.valueOf(e.getMessage())));
        }
    }

    private static String notYaml(String problem) {
        String printable = CharMatcher.inRange(' ', '~').negate().replaceFrom(problem, '?');
        return "is not valid YAML or JSON: " + Ascii.truncate(printable, MAX_PROBLEM_LENGTH, "...");
    }
}
