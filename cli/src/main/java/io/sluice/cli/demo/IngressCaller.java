package io.sluice.cli.demo;

import com.google.common.net.HostAndPort;
import io.sluice.api.name.ActorName;
import io.sluice.tls.MutualTls;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** Calls Actors through an ingress gateway with the JDK's HTTP client, which shares no code with the gateway. */
public final class IngressCaller {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final URI gateway;
    private final HttpClient client;

    public IngressCaller(HostAndPort gateway, MutualTls tls) {
        this.gateway = URI.create("https://" + gateway + "/");
        this.client = HttpClient.newBuilder()
                .sslContext(tls.jdkContext())
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
    }

    public HttpResponse<String> get(ActorName actor) throws IOException, InterruptedException {
        return client.send(
                HttpRequest.newBuilder(gateway)
                        .header("ate-target-actor", actor.toString())
                        .timeout(PATIENCE)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
