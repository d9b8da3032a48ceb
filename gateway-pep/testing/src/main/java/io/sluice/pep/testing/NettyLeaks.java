package io.sluice.pep.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/** Fails a test class during which a buffer was dropped without being released. */
public final class NettyLeaks extends AppenderBase<ILoggingEvent> implements BeforeAllCallback, AfterAllCallback {
    private static final Logger DETECTOR = (Logger) LoggerFactory.getLogger(ResourceLeakDetector.class);

    private final List<String> reports = new CopyOnWriteArrayList<>();

    @Override
    public void beforeAll(ExtensionContext context) {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        start();
        DETECTOR.setAdditive(false);
        DETECTOR.addAppender(this);
    }

    /** Leaks one buffer on purpose: once that is reported, the detector is known to work and to have caught up. */
    @Override
    public void afterAll(ExtensionContext context) {
        String planted = "planted leak " + UUID.randomUUID();
        ByteBufAllocator.DEFAULT.directBuffer(1).touch(planted);
        System.gc();
        await().pollInterval(Duration.ofMillis(20)).until(() -> {
            // The detector reports only when it is asked to track something new.
            ByteBufAllocator.DEFAULT.directBuffer(1).release();
            return reports.removeIf(report -> report.contains(planted));
        });
        DETECTOR.detachAppender(this);
        assertThat(reports).isEmpty();
    }

    @Override
    protected void append(ILoggingEvent event) {
        reports.add(event.getFormattedMessage());
    }
}
