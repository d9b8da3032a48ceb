package io.sluice.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.StandardOutput;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that changes nothing. It never talks to Kafka. */
public abstract class ReadingCommand extends ClientCommand {
    @Option(names = "--json", description = "Print JSON.")
    protected boolean json;

    /** Prints JSON values as an array, one to a line, without first joining what may be hundreds of megabytes. */
    final void printArray(List<byte[]> values) {
        byte[] separator = ",\n".getBytes(UTF_8);
        List<byte[]> pieces = new ArrayList<>(2 * values.size() + 2);
        pieces.add("[".getBytes(UTF_8));
        for (byte[] value : values) {
            if (pieces.size() > 1) {
                pieces.add(separator);
            }
            pieces.add(value);
        }
        pieces.add("]\n".getBytes(UTF_8));
        StandardOutput.printEncoded(out(), pieces);
    }
}
