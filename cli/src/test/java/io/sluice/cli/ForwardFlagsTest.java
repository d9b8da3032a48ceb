package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** None of these gets as far as listening. */
class ForwardFlagsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --listen=0.0.0.0:0 --cert=absent.pem                    | 2 | would act as the Actor
            --listen=0.0.0.0:0 --allow-remote                       | 2 | --cert FILE
            --cert=absent.pem --egress=localhost:1                  | 2 | --tls-ca FILE
            --cert=absent.pem --egress=localhost:1 --tls-ca=ca.pem  | 2 | absent.pem
            --cert=absent.pem --egress=localhost:1 --dir=absent     | 2 | give one or the other
            --cert=absent.pem --dir=absent                          | 3 | name a deployment with --egress and --tls-ca
            """)
    void whatIsMissingOrUnsafeIsNamed(String flags, int exitCode, String cause) {
        StringWriter err = new StringWriter();

        int actual = Main.commandLine().setErr(new PrintWriter(err)).execute(("forward " + flags).split(" "));

        assertThat(err.toString()).contains(cause).hasLineCount(1);
        assertThat(actual).isEqualTo(exitCode);
    }
}
