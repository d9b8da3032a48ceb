package io.sluice.api;

import static io.sluice.api.InvalidInputException.quote;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InvalidInputExceptionTest {
    @Test
    void aFaultGainsThePathOfEachEnclosingField() {
        assertThat(new InvalidInputException("", "is bad").within("ports").within("rules[1]"))
                .hasMessage("rules[1].ports: is bad");
    }

    @Test
    void quotedTextIsOneShortLineOfAscii() {
        assertThat(quote("a\"\\\né")).isEqualTo("\"a\\\"\\\\\\u000a\\u00e9\"");
        assertThat(quote("a".repeat(1000))).isEqualTo("\"" + "a".repeat(80) + "...\"");
    }
}
