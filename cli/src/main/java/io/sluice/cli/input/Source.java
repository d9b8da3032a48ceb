package io.sluice.cli.input;

import com.google.common.base.CharMatcher;
import com.google.common.io.ByteStreams;
import com.google.common.io.CharStreams;
import io.sluice.api.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** The file that a command was given, which is standard input if it is named {@code -}. */
public record Source(Path path, InputStream standardInput) {
    static final int MIB = 1024 * 1024;

    public static Source of(Path path) {
        return new Source(path, System.in);
    }

    /** Names a place in this file, in the form that editors and terminals can follow. */
    String at(int line) {
        return this + ":" + line;
    }

    InvalidInputException fault(String reason) {
        return new InvalidInputException(toString(), reason);
    }

    String readText(int maxBytes) {
        try (InputStream in = isStandardInput() ? standardInput : Files.newInputStream(path)) {
            byte[] bytes = ByteStreams.limit(in, maxBytes + 1L).readAllBytes();
            if (bytes.length > maxBytes) {
                throw fault("is larger than the limit of " + maxBytes / MIB + " MiB");
            }
            return CharStreams.toString(new YamlUnicodeReader(new ByteArrayInputStream(bytes)));
        } catch (NoSuchFileException e) {
            throw fault("no such file");
        } catch (AccessDeniedException e) {
            throw fault("permission denied");
        } catch (CharacterCodingException e) {
            throw fault("is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8");
        } catch (IOException e) {
            throw fault("cannot be read: " + e.getMessage());
        }
    }

    @Override
    public String toString() {
        return isStandardInput()
                ? "standard input"
                : CharMatcher.javaIsoControl().replaceFrom(path.toString(), '?');
    }

    private boolean isStandardInput() {
        return path.toString().equals("-");
    }
}
