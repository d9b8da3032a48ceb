package io.sluice.cli.flags;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.net.HostAndPort;
import io.sluice.cli.CommandException;
import io.sluice.pep.egress.credential.Credentials;
import io.sluice.tls.MutualTls;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The Substrate services from which an egress gateway obtains credentials. */
public final class SubstrateFlags {
    @Option(
            names = "--credential-provider",
            paramLabel = "NAME=HOST:PORT",
            split = ",",
            converter = ProviderSyntax.class,
            defaultValue = "${env:SLUICE_CREDENTIAL_PROVIDER}",
            description = "The credential provider that serves ate-secret://NAME/... May be repeated.")
    private List<Provider> providers = new ArrayList<>();

    @Mixin
    private AteApiFlags services = new AteApiFlags();

    /** Secrets travel over mutual TLS even with {@code --insecure}. */
    public Credentials.Builder applyTo(Credentials.Builder sources, TlsFlags tls, @Nullable Path clientCredential) {
        HostAndPort ateApi = services.address();
        if (providers.isEmpty() && ateApi == null) {
            if (services.hasCertificates()) {
                throw CommandException.badInput(
                        "--substrate-cert and --substrate-ca have no use without --credential-provider or --ate-api");
            }
            return sources;
        }
        MutualTls mutual = services.tls(tls, clientCredential, null);
        providers.forEach(provider -> sources.provider(provider.name(), provider.address(), mutual));
        return ateApi == null ? sources : sources.ateApi(ateApi, mutual);
    }

    private record Provider(String name, HostAndPort address) {
        static Provider parse(String text) {
            int equals = text.indexOf('=');
            if (equals < 0) {
                throw new IllegalArgumentException(quote(text) + " must be written name=host:port");
            }
            return new Provider(text.substring(0, equals).strip(), Values.hostAndPort(text.substring(equals + 1)));
        }
    }

    private static final class ProviderSyntax implements ITypeConverter<Provider> {
        @Override
        public Provider convert(String text) throws Exception {
            return Values.converter(Provider::parse).convert(text);
        }
    }
}
