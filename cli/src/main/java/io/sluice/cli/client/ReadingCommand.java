package io.sluice.cli.client;

import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that changes nothing. It never talks to Kafka. */
public abstract class ReadingCommand extends ClientCommand {
    @Option(names = "--json", description = "Print JSON.")
    protected boolean json;

    /** Prints JSON values as an array, one to a line, without first joining what may be hundreds of megabytes. */
    final void printArray(List<String> values) {
        PrintWriter out = out();
        out.print('[');
        String separator = "";
        for (String value : values) {
            out.print(separator);
            out.print(value);
            separator = ",\n";
        }
        print("]");
    }
}
