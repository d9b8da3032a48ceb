package io.sluice.pep.egress.credential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.CharMatcher;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.sluice.api.name.ActorName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;

/**
 * Secrets in files, under one folder for each atespace. Whatever the URI, an Actor reaches only its own atespace's.
 *
 * <ul>
 *   <li>{@code ate-secret://file/shop/key} is {@code shop/key}.
 *   <li>Standing in for another provider, {@code ate-secret://vault.test/kv/key} is {@code <atespace>/vault.test/kv/key}.
 * </ul>
 */
final class FileProvider implements Provider {
    static final String NAME = "file";

    private static final int THREADS = 4;
    /** UTF-8's, with one char for each byte. */
    private static final String BYTE_ORDER_MARK = "\357\273\277";

    private static final CharMatcher PADDING = CharMatcher.anyOf(" \t\r\n");

    private final Path root;
    private final Duration deadline;
    private final ExecutorService readers;

    FileProvider(Path root, Duration deadline, int maxCalls) {
        this.root = root;
        this.deadline = deadline;
        // A read that timed out on a hung mount stays queued, so the limit on calls does not bound the queue.
        this.readers = new ThreadPoolExecutor(
                THREADS,
                THREADS,
                0,
                NANOSECONDS,
                new ArrayBlockingQueue<>(maxCalls),
                new DefaultThreadFactory("sluice-secrets", true));
    }

    @Override
    public CompletableFuture<Secret> fetch(ActorName actor, SecretUri uri) {
        CompletableFuture<Secret> result = new CompletableFuture<>();
        try {
            readers.execute(() -> {
                try {
                    result.complete(find(actor.atespace(), uri));
                } catch (CredentialException | RuntimeException e) {
                    result.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(unavailable());
        }
        return result.orTimeout(deadline.toNanos(), NANOSECONDS)
                .exceptionallyCompose(failure ->
                        CompletableFuture.failedFuture(failure instanceof TimeoutException ? unavailable() : failure));
    }

    @Override
    public void close() {
        readers.shutdown();
    }

    private Secret find(String atespace, SecretUri uri) throws CredentialException {
        try {
            Path name = nameWithin(atespace, uri);
            try {
                return read(atespace, name);
            } catch (NoSuchFileException e) {
                // Kubernetes repoints ..data and deletes the folder that it led to, perhaps just after it was followed.
                return read(atespace, name);
            }
        } catch (AccessDeniedException e) {
            throw CredentialException.failed("the gateway has no permission to read the secret's file");
        } catch (FileSystemException | InvalidPathException e) {
            throw noSuchSecret();
        } catch (IOException e) {
            throw CredentialException.failed("the secret's file cannot be read");
        }
    }

    private Path nameWithin(String atespace, SecretUri uri) throws CredentialException {
        List<String> segments = uri.segments();
        // Names that start with two dots are Kubernetes' own, and may lead to a secret's previous value.
        if (segments.stream().anyMatch(segment -> segment.equals(".") || segment.startsWith(".."))) {
            throw noSuchSecret();
        }
        if (!uri.provider().equals(NAME)) {
            if (!Files.isDirectory(root.resolve(atespace).resolve(uri.provider()))) {
                throw Credentials.noProvider(uri);
            }
            return Path.of(uri.provider(), String.join("/", segments));
        }
        if (!segments.getFirst().equals(atespace)) {
            throw CredentialException.denied("the secret is outside this Actor's atespace");
        }
        return Path.of(String.join("/", segments.subList(1, segments.size())));
    }

    private Secret read(String atespace, Path name) throws IOException, CredentialException {
        // The folder is itself a link when one volume holds every atespace, but then its target has the same name.
        Path folder = root.resolve(atespace).toRealPath();
        Path file = folder.resolve(name).toRealPath();
        // Opening a pipe would hold the thread for ever.
        if (!folder.endsWith(atespace)
                || !file.startsWith(folder)
                || !Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
            throw noSuchSecret();
        }
        String octets;
        try (InputStream content = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            octets = new String(content.readNBytes(Secret.MAX_BYTES + 1), ISO_8859_1);
        }
        if (octets.length() > Secret.MAX_BYTES) {
            throw Secret.tooLarge();
        }
        int start = octets.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
        return Secret.of(PADDING.trimFrom(octets.substring(start)));
    }

    private static CredentialException noSuchSecret() {
        return CredentialException.denied("the folder of this Actor's atespace has no such file");
    }

    private static CredentialException unavailable() {
        return CredentialException.unavailable("the folder of secrets is not answering");
    }
}
