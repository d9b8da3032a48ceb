package io.sluice.testing;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/** PostgreSQL's programs, unpacked from the class path on first use and erased when the JVM ends. */
final class PostgresPrograms {
    private static @Nullable PostgresPrograms unpacked;

    private final Path home;

    // Held because collecting it would close the pipe that it waits on.
    @SuppressWarnings("unused")
    private final Process eraser;

    private PostgresPrograms() throws IOException {
        home = Files.createTempDirectory("sluice-postgres-programs-");
        eraser = new ProcessBuilder("sh", "-c", "trap '' INT TERM HUP; read _; rm -rf \"$0\"", home.toString()).start();
        share(home);
        try (var archive = new TarArchiveInputStream(new XZInputStream(new BufferedInputStream(archive())))) {
            for (TarArchiveEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                Path path = home.resolve(entry.getName());
                share(Files.createDirectories(path.getParent()));
                if (entry.isSymbolicLink()) {
                    Files.createSymbolicLink(path, Path.of(entry.getLinkName()));
                } else if (!entry.isDirectory()) {
                    Files.copy(archive, path);
                    share(path);
                }
            }
        }
    }

    static synchronized Path bin() throws IOException {
        if (unpacked == null) {
            unpacked = new PostgresPrograms();
        }
        return unpacked.home.resolve("bin");
    }

    private static InputStream archive() throws IOException {
        String system = System.getProperty("os.name").startsWith("Mac") ? "darwin" : "linux";
        String processor = System.getProperty("os.arch").equals("aarch64") ? "arm_64" : "x86_64";
        String name = "/postgres-" + system + "-" + processor + ".txz";
        InputStream archive = PostgresPrograms.class.getResourceAsStream(name);
        if (archive == null) {
            throw new IOException("there is no PostgreSQL for this machine: " + name + " is not on the class path");
        }
        return archive;
    }

    /** The server may run as another user, whatever our umask is. */
    private static void share(Path path) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
