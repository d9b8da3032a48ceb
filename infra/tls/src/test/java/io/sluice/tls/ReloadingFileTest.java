package io.sluice.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.api.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadingFileTest {
    @Test
    void aChangeIsReadUnaskedOnAnotherThreadAndABadOneIsIgnored(@TempDir Path dir) throws IOException {
        Path file = Files.writeString(dir.resolve("file"), "good");
        List<Thread> refusals = new CopyOnWriteArrayList<>();
        ReloadingFile<Long> size = ReloadingFile.watch(file, path -> {
            long bytes = path.toFile().length();
            if (bytes == 0) {
                refusals.add(Thread.currentThread());
                throw new InvalidInputException(path.toString(), "is empty");
            }
            return bytes;
        });

        Files.writeString(file, "");
        await().until(() -> !refusals.isEmpty());
        assertThat(refusals).doesNotContain(Thread.currentThread());
        assertThat(size.get()).isEqualTo(4);

        Files.writeString(file, "mended");
        await().until(() -> size.get() == 6);
    }
}
