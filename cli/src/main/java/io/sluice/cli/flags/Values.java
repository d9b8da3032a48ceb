package io.sluice.cli.flags;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.net.HostAndPort;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The syntax of flag values. */
public final class Values {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,6})([a-z]+)");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "ms", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS,
            "m", ChronoUnit.MINUTES,
            "h", ChronoUnit.HOURS,
            "d", ChronoUnit.DAYS);

    private Values() {}

    /** A converter that reports the parser's own message, rather than picocli's account of the exception. */
    public static <T> ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        };
    }

    public static Duration duration(String text) {
        Matcher parts = DURATION.matcher(text);
        ChronoUnit unit = parts.matches() ? UNITS.get(parts.group(2)) : null;
        if (unit == null) {
            throw new IllegalArgumentException(quote(text) + " must be a whole number and ms, s, m, h or d, as in 30s");
        }
        return Duration.of(Long.parseLong(parts.group(1)), unit);
    }

    public static HostAndPort hostAndPort(String text) {
        HostAndPort address = HostAndPort.fromString(text.strip());
        if (!address.hasPort() || address.getHost().isEmpty()) {
            throw new IllegalArgumentException(quote(text) + " must be written host:port");
        }
        return address;
    }

    public static InetSocketAddress listenAddress(String text) {
        HostAndPort parsed = hostAndPort(text);
        InetSocketAddress address = new InetSocketAddress(parsed.getHost(), parsed.getPort());
        if (address.isUnresolved()) {
            throw new IllegalArgumentException(quote(parsed.getHost()) + " does not resolve");
        }
        return address;
    }
}
