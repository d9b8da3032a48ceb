package io.sluice.bench.edge;

import com.google.common.net.HostAndPort;
import com.google.protobuf.Any;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.cli.dev.DevFolder;
import io.sluice.harness.FreePorts;
import io.sluice.harness.Program;
import io.sluice.proto.effective.EffectiveRecord;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * Another xDS server, which holds the Actors' policies in memory. It reads them from standard input as length-delimited
 * {@link Resource}s. One without a name makes it collect its garbage, and then print that resource's version.
 */
final class PeerProcess implements AutoCloseable {
    /** The collector that costs least CPU, with room to run seldom. */
    static final String JAVA_FOR_SPEED = "-XX:+UseParallelGC -Xms3g -Xmx3g";
    /** The collector that needs least memory, and touches little more of the heap than is live. */
    static final String JAVA_FOR_MEMORY = "-XX:+UseSerialGC -Xms1g -Xmx1g -Xmn32m";

    private final String typeUrl;
    private final HostAndPort address;
    private final Program program;
    // Guarded by this.
    private final OutputStream input;

    private PeerProcess(String typeUrl, HostAndPort address, ProcessBuilder command, Path dir) {
        this.typeUrl = typeUrl;
        this.address = address;
        program = new Program(command, dir.resolve("peer-" + address.getPort() + ".log"));
        input = program.input();
    }

    /** @param dir that of the deployment whose certificates it uses */
    static PeerProcess go(Path dir) {
        HostAndPort address = FreePorts.next();
        ProcessBuilder command = new ProcessBuilder(
                Program.HOME.resolve(".interop/bin/go-control-plane").toString());
        command.command().addAll(arguments(address, dir));
        command.command().add(ResourceTypes.POLICY);
        return new PeerProcess(ResourceTypes.POLICY, address, command, dir);
    }

    static PeerProcess java(Path dir, String javaOptions) {
        HostAndPort address = FreePorts.next();
        ProcessBuilder command = Program.java(javaOptions, JavaControlPlane.class, arguments(address, dir));
        return new PeerProcess(JavaControlPlane.TYPE_URL, address, command, dir);
    }

    void fill(int actors) throws IOException {
        for (int actor = 0; actor < actors; actor++) {
            resource(actor, Population.original(actor)).writeDelimitedTo(input);
        }
        settle();
    }

    /** Returns once it has taken in everything so far, and has collected its garbage. */
    void settle() {
        String token = UUID.randomUUID().toString();
        send(Resource.newBuilder().setVersion(token).build());
        program.awaitUntil(() -> program.output().contains(token));
    }

    Program program() {
        return program;
    }

    XdsServer server(String nodePrefix) {
        return new XdsServer(
                address, typeUrl, nodePrefix, program.handle(), (actor, record) -> send(resource(actor, record)));
    }

    @Override
    public void close() {
        program.close();
    }

    private synchronized void send(Resource resource) {
        try {
            resource.writeDelimitedTo(input);
            input.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Resource resource(int actor, EffectiveRecord record) {
        return Resource.newBuilder()
                .setName(Population.resourceName(actor))
                .setVersion(record.getGeneration())
                .setResource(Any.newBuilder().setValue(record.getPolicy()))
                .build();
    }

    private static List<String> arguments(HostAndPort address, Path dir) {
        return List.of(
                address.toString(),
                dir.resolve("role.pem").toString(),
                new DevFolder(dir).roots().toString());
    }
}
