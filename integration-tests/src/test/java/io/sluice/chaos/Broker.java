package io.sluice.chaos;

import com.google.common.collect.Maps;
import io.sluice.embedded.EmbeddedBroker;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** The process of one Kafka node. Its arguments are its folder, the cluster's ID and a file of settings. */
public final class Broker {
    private Broker() {}

    /** What the process with this ID prints once it serves. */
    static String readyLine(long pid) {
        return "Process " + pid + " is ready";
    }

    public static void main(String[] args) throws IOException {
        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(args[2]))) {
            settings.load(file);
        }
        EmbeddedBroker broker = EmbeddedBroker.start(Path.of(args[0]), 0, args[1], Maps.fromProperties(settings));
        Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
        System.out.println(readyLine(ProcessHandle.current().pid()));
    }
}
