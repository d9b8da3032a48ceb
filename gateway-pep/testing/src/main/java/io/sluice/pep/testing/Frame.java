package io.sluice.pep.testing;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** An HTTP/2 frame, as in section 4.1 of RFC 9113. */
record Frame(int type, int flags, int stream, ByteBuffer payload) {
    static final int END_STREAM = 0x1;
    static final int ACK = 0x1;
    static final int END_HEADERS = 0x4;
    static final int MAX_PAYLOAD = 16_384;
    private static final int PADDED = 0x8;
    private static final int PRIORITY = 0x20;
    private static final int PRIORITY_BYTES = 5;
    private static final int HEADER_BYTES = 9;

    static Frame ofInts(int type, int stream, int... values) {
        ByteBuffer payload = ByteBuffer.allocate(values.length * Integer.BYTES);
        payload.asIntBuffer().put(values);
        return new Frame(type, 0, stream, payload);
    }

    static Frame read(DataInputStream in) throws IOException {
        int lengthAndType = in.readInt();
        int flags = in.readUnsignedByte();
        int stream = in.readInt();
        byte[] payload = new byte[lengthAndType >>> 8];
        in.readFully(payload);
        return new Frame(lengthAndType & 0xff, flags, stream, ByteBuffer.wrap(payload));
    }

    void write(OutputStream out) throws IOException {
        out.write(ByteBuffer.allocate(HEADER_BYTES + payload.remaining())
                .putInt((payload.remaining() << 8) | type)
                .put((byte) flags)
                .putInt(stream)
                .put(payload)
                .array());
    }

    boolean has(int flag) {
        return (flags & flag) != 0;
    }

    /** The payload of a DATA, HEADERS or CONTINUATION frame, without padding or priority. */
    byte[] content() {
        int padding = has(PADDED) ? Byte.toUnsignedInt(payload.get()) : 0;
        payload.position(payload.position() + (has(PRIORITY) ? PRIORITY_BYTES : 0));
        byte[] content = new byte[payload.remaining() - padding];
        payload.get(content);
        return content;
    }
}
