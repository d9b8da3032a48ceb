package io.sluice.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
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

    private static volatile boolean json;

    /** Spelled as they are typed. */
    public enum Format {
        text,
        json
    }

    /** For a command. Logging would start by itself, but must not do so on two threads at once. */
    static void forCommand() {
        var _ = LoggerFactory.getILoggerFactory();
    }

    /** For a production role: Sluice's notices, and its libraries' warnings. */
    public static void forRole(Format format) {
        enable(format, Level.INFO, Level.WARN);
    }

    /** For a stack in one process, where a starting broker's warnings would bury the instructions. */
    public static void forDev(Format format) {
        enable(format, Level.WARN, Level.ERROR);
    }

    /** Whether whatever reads standard error expects nothing there but JSON. */
    static boolean isJson() {
        return json;
    }

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        if (hasOperatorsFile()) {
            return ExecutionStatus.INVOKE_NEXT_IF_ANY;
        }
        setLevels(context, Level.OFF, Level.OFF);
        if (context.getLogger(OWN_LOGGER).isErrorEnabled()) {
            writeAs(Format.text, context);
        }
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    static Encoder<ILoggingEvent> encoder(Format format, LoggerContext context) {
        Encoder<ILoggingEvent> encoder = format == Format.json ? jsonEncoder() : textEncoder();
        encoder.setContext(context);
        encoder.start();
        return encoder;
    }

    private static Encoder<ILoggingEvent> textEncoder() {
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setPattern(PATTERN);
        return encoder;
    }

    private static Encoder<ILoggingEvent> jsonEncoder() {
        JsonEncoder encoder = new JsonEncoder();
        encoder.setWithFormattedMessage(true);
        encoder.setWithMessage(false);
        encoder.setWithArguments(false);
        encoder.setWithContext(false);
        encoder.setWithSequenceNumber(false);
        encoder.setWithNanoseconds(false);
        encoder.setWithMDC(false);
        return encoder;
    }

    private static void writeAs(Format format, LoggerContext context) {
        ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
        appender.setContext(context);
        appender.setTarget("System.err");
        appender.setEncoder(encoder(format, context));
        appender.start();
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        root.addAppender(appender);
        json = format == Format.json;
    }

    private static void enable(Format format, Level own, Level libraries) {
        SLF4JBridgeHandler.install();
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        if (!hasOperatorsFile()) {
            writeAs(format, context);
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
