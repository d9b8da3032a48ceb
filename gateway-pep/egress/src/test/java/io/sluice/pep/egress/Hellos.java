package io.sluice.pep.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Builds ClientHellos of any name and size, and cuts them into TLS records. */
final class Hellos {
    private static final int SERVER_NAME = 0;
    private static final int PADDING = 21;

    private Hellos() {}

    static byte[] forName(String serverName) {
        return record(message(serverName, 0));
    }

    /** The handshake message, with the padding in front of the name as a large key share would be. */
    static byte[] message(String serverName, int padding) {
        byte[] name = sized(Bytes.concat(new byte[] {0}, sized(serverName.getBytes(ISO_8859_1))));
        return withExtensions(sized(Bytes.concat(extension(PADDING, new byte[padding]), extension(SERVER_NAME, name))));
    }

    static byte[] withoutServerName() {
        return record(withExtensions(sized(extension(PADDING, new byte[8]))));
    }

    static byte[] withoutExtensions() {
        return record(withExtensions(new byte[0]));
    }

    static byte[] inTwoRecords(byte[] message, int split) {
        return Bytes.concat(
                record(Arrays.copyOf(message, split)), record(Arrays.copyOfRange(message, split, message.length)));
    }

    static byte[] record(byte[] fragment) {
        return Bytes.concat(new byte[] {22, 3, 1}, sized(fragment));
    }

    private static byte[] withExtensions(byte[] extensions) {
        byte[] versionAndRandom = Arrays.copyOf(new byte[] {3, 3}, 34);
        byte[] sessionSuitesAndCompression = {0, 0, 2, 0x13, 0x01, 1, 0};
        byte[] body = Bytes.concat(versionAndRandom, sessionSuitesAndCompression, extensions);
        return Bytes.concat(new byte[] {1, 0}, sized(body));
    }

    private static byte[] extension(int type, byte[] content) {
        return Bytes.concat(new byte[] {0, (byte) type}, sized(content));
    }

    static byte[] sized(byte[] content) {
        return ByteBuffer.allocate(2 + content.length)
                .putShort((short) content.length)
                .put(content)
                .array();
    }
}
