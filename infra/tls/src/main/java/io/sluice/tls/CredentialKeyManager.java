package io.sluice.tls;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Presents whichever credential is current. Each one gets an alias of its own, so that a handshake which straddles a
 * reload takes its key and chain from the same credential.
 *
 * <p>Netty keeps the native form of a key and chain for as long as it is given the same objects. Do not add its caching
 * factory on top: in 4.2.21 that leaks the key when two first handshakes race.
 */
final class CredentialKeyManager extends X509ExtendedKeyManager {
    private final Supplier<Credential> source;
    // All guarded by this.
    private Credential current;
    private Credential previous;
    private int loads;

    CredentialKeyManager(Supplier<Credential> source) {
        this.source = source;
        this.current = source.get();
        this.previous = current;
    }

    @Override
    public @Nullable String chooseEngineClientAlias(String[] keyTypes, Principal[] issuers, SSLEngine engine) {
        return aliasFor(keyTypes);
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        return aliasFor(keyType);
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return aliasFor(keyTypes);
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        return aliasFor(keyType);
    }

    @Override
    public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
        return getServerAliases(keyType, issuers);
    }

    @Override
    public String @Nullable [] getServerAliases(String keyType, Principal[] issuers) {
        String alias = aliasFor(keyType);
        return alias == null ? null : new String[] {alias};
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return credential(alias).chain().toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return credential(alias).key();
    }

    private synchronized @Nullable String aliasFor(String... keyTypes) {
        Credential latest = source.get();
        if (!latest.leaf().equals(current.leaf())) {
            previous = current;
            current = latest;
            loads++;
        }
        String algorithm = current.leaf().getPublicKey().getAlgorithm();
        for (String keyType : keyTypes) {
            // BoringSSL never asks for an EdDSA key by name, though it serves with one.
            if (keyType.startsWith(algorithm) || algorithm.equals("EdDSA")) {
                return Integer.toString(loads);
            }
        }
        return null;
    }

    private synchronized Credential credential(String alias) {
        return alias.equals(Integer.toString(loads)) ? current : previous;
    }
}
