package io.sluice.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Logs to standard error. Logback finds this class as a service, which starts faster than an XML file would. Commands
 * log nothing, and servers turn logging on. {@code SLUICE_LOG} overrides the level of Sluice's own lines.
 */
public final class Logging extends ContextAwareBase implements Configurator {
    private static final String OWN_LOGGER = "io.sluice";
    // At DEBUG it dumps the frames that gRPC clients receive, and with them credential providers' secrets.
    private static final String GRPC_FRAME_LOGGER = "io.grpc.netty.NettyClientHandler";
    // A line break in a message could pass for a line of its own.
    private static final String PATTERN =
            "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}: %replace(%msg){'\\p{Cntrl}+',' '}%n%ex{5}";

    /** For a production role: Sluice's notices, and its libraries' warnings. */
    public static void forRole() {
        enable(Level.INFO, Level.WARN);
    }

    /** For a stack in one process, where a starting broker's warnings would bury the instructions. */
    public static void forDev() {
        enable(Level.WARN, Level.ERROR);
    }

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        if (hasOperatorsFile()) {
            return ExecutionStatus.INVOKE_NEXT_IF_ANY;
        }
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setContext(context);
        encoder.setPattern(PATTERN);
        encoder.start();
        ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
        appender.setContext(context);
        appender.setTarget("System.err");
        appender.setEncoder(encoder);
        appender.start();
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
        setLevels(context, Level.OFF, Level.OFF);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    private static void enable(Level own, Level libraries) {
        SLF4JBridgeHandler.install();
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        if (!hasOperatorsFile()) {
            setLevels(context, own, libraries);
        }
        Logger frames = context.getLogger(GRPC_FRAME_LOGGER);
        if (frames.isDebugEnabled()) {
            frames.setLevel(Level.INFO);
        }
    }

    private static void setLevels(LoggerContext context, Level own, Level libraries) {
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(libraries);
        context.getLogger(OWN_LOGGER).setLevel(Level.toLevel(System.getenv("SLUICE_LOG"), own));
    }

    private static boolean hasOperatorsFile() {
        return System.getProperty("logback.configurationFile") != null;
    }
}
