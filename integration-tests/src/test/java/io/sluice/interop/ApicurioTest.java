package io.sluice.interop;

import io.sluice.harness.FreePorts;
import io.sluice.harness.Program;
import java.nio.file.Path;
import java.util.List;

/** Sluice and Confluent's Python client on a registry server of another make. */
class ApicurioTest extends RegistryScenarios {
    private static final Path SERVER = Program.HOME.resolve(".interop/apicurio/quarkus-run.jar");

    @Override
    String startRegistry(Tools tools) {
        int port = FreePorts.next().getPort();
        Program server = tools.startJava(List.of(
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + port,
                "-Dquarkus.management.host=127.0.0.1",
                "-Dquarkus.management.port=" + FreePorts.next().getPort(),
                "-jar",
                SERVER.toString()));
        server.awaitUntil(() -> server.output().contains("Listening on: http://127.0.0.1:" + port));
        return "http://127.0.0.1:" + port + "/apis/ccompat/v7";
    }
}
