package io.sluice.bench.egress;

import com.google.common.net.HostAndPort;
import io.sluice.bench.load.CpuMeter;
import io.sluice.harness.Program;

/** A running gateway: Sluice's, or a peer. Closing it ends its process. */
record Gateway(String name, HostAndPort address, Program program) implements AutoCloseable {
    CpuMeter cpu() {
        return new CpuMeter(program.handle());
    }

    @Override
    public void close() {
        program.close();
    }
}
