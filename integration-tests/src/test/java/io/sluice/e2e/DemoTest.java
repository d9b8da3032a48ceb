package io.sluice.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.harness.Program;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
    @Test
    void theWholeTourPassesWithNativeTlsAndTransportOff(@TempDir Path dir) {
        String javaOnly = "-Dio.netty.transport.noNative=true -Dio.netty.handler.ssl.noOpenSsl=true";
        try (Program demo = new Program(Program.sluice(javaOnly, List.of("demo")), dir.resolve("demo.log"))) {
            int exitCode = demo.awaitExit();

            assertThat(demo.output()).contains("7. Delete the Actor", "10. Suspend it", "Every step behaved");
            assertThat(exitCode).isZero();
        }
    }
}
