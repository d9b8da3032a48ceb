package io.sluice.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Server;
import io.grpc.stub.StreamObserver;
import io.sluice.cli.Main;
import io.sluice.proto.directory.ActorDirectoryGrpc;
import io.sluice.proto.directory.AtespaceDescription;
import io.sluice.proto.directory.DescribeAtespaceRequest;
import io.sluice.proto.directory.DocumentDescription;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DryRunTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            100 | --yes=false | 100 running Actors of atespace shop
            101 | --yes=false | 101 running Actors of atespace shop, and needs --yes
            101 | --yes       | 101 running Actors of atespace shop
            """)
    void saysWhenTheRealCommandWouldNeedYes(long running, String yes, String whose) throws IOException {
        Server resolver = resolverWith(running);
        StringWriter out = new StringWriter();
        try {
            String command = "policy delete --atespace=shop --dry-run --insecure --resolver=127.0.0.1:"
                    + resolver.getPort() + " " + yes;

            assertThat(Main.commandLine().setOut(new PrintWriter(out)).execute(command.split(" ")))
                    .isZero();
        } finally {
            resolver.shutdownNow();
        }
        assertThat(out.toString().lines()).endsWith("this would cut the tunnels of " + whose, "nothing was published");
    }

    private static Server resolverWith(long running) throws IOException {
        AtespaceDescription shop = AtespaceDescription.newBuilder()
                .addDocuments(DocumentDescription.newBuilder()
                        .setName("default")
                        .setUid("d")
                        .setVersion(1))
                .setRunningActors(running)
                .build();
        return GrpcTransport.insecure()
                .server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(new ActorDirectoryGrpc.ActorDirectoryImplBase() {
                    @Override
                    public void describeAtespace(
                            DescribeAtespaceRequest request, StreamObserver<AtespaceDescription> responses) {
                        responses.onNext(shop);
                        responses.onCompleted();
                    }
                })
                .build()
                .start();
    }
}
