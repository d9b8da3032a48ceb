package io.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class StandardOutputTest {
    private static final List<byte[]> ENCODED = List.of("é".getBytes(UTF_8));

    @Test
    void encodedTextKeepsItsPlaceAmongOtherText() {
        ByteArrayOutputStream written = new ByteArrayOutputStream();
        StandardOutput out = new StandardOutput(written);

        out.print("before ");
        StandardOutput.printEncoded(out, ENCODED);

        assertThat(written.toString(UTF_8)).isEqualTo("before é");
    }

    @Test
    void encodedTextThatCannotBeWrittenIsAnError() {
        StandardOutput out = new StandardOutput(new OutputStream() {
            @Override
            public void write(int next) throws IOException {
                throw new IOException("No space left on device");
            }
        });

        StandardOutput.printEncoded(out, ENCODED);

        assertThat(out.checkError()).isTrue();
    }
}
