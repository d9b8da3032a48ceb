package io.sluice.bench.ingress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import com.google.common.net.HostAndPort;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;

/** A real nginx on loopback, with a fixed map from Actors to their one worker. */
final class Nginx implements AutoCloseable {
    private final HostAndPort address = FreePorts.next();
    private final Program program;

    /** Returns once it listens. {@code dir} is a folder for this nginx alone. */
    Nginx(Path dir, Path credential, Path roots, Collection<Actors> groups, int workerPort) throws IOException {
        String map = groups.stream()
                .flatMap(group -> group.all().stream())
                .map(actor -> actor.header() + " worker;")
                .collect(joining("\n"));
        String config = Resources.toString(Resources.getResource(Nginx.class, "nginx.conf"), UTF_8)
                .replace("@actors@", map)
                .replace("@listen@", address.toString())
                .replace("@worker@", "127.0.0.1:" + workerPort)
                .replace("@credential@", credential.toString())
                .replace("@roots@", roots.toString());
        Path file = Files.writeString(dir.resolve("nginx.conf"), config);
        String nginx = Program.installed("nginx");
        program = new Program(
                new ProcessBuilder(nginx, "-e", "stderr", "-p", dir.toString(), "-c", file.toString()),
                dir.resolve("nginx.log"));
        // It writes the file once it has bound its port.
        program.awaitUntil(() -> Files.exists(dir.resolve("nginx.pid")));
    }

    HostAndPort address() {
        return address;
    }

    Program program() {
        return program;
    }

    /** Gently, because the master process would replace a worker that was killed before it. */
    @Override
    public void close() {
        program.stop();
    }
}
