package io.sluice.edge;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty effective topic of four partitions on the shared broker. */
@Timeout(60)
abstract class OnKafka {
    static final int PARTITIONS = 4;

    @TempDir
    Path dir;

    Deployment sluice;
    EffectiveWriter topic;

    @BeforeEach
    void createTopic() {
        sluice = new Deployment(dir, PARTITIONS);
        topic = sluice.topic;
    }

    @AfterEach
    void stopEverything() {
        sluice.close();
    }
}
