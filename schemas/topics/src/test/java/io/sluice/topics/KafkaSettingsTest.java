package io.sluice.topics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.junit.jupiter.api.Test;

class KafkaSettingsTest {
    private static final String REQUEST = AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG;
    private static final String TRIGGER = AdminClientConfig.METADATA_RECOVERY_REBOOTSTRAP_TRIGGER_MS_CONFIG;

    @Test
    void anAdminClientLeavesAFrozenBrokerAfterTheRequestTimeoutThatIsInForce() {
        Object kafkas = AdminClientConfig.configDef().defaultValues().get(REQUEST);

        assertThat(adminConfig(Map.of(), Map.of())).containsEntry(TRIGGER, kafkas.toString());
        assertThat(adminConfig(Map.of(REQUEST, "700"), Map.of())).containsEntry(TRIGGER, "700");
        assertThat(adminConfig(Map.of(REQUEST, "700"), Map.of(REQUEST, 5000))).containsEntry(TRIGGER, "5000");
    }

    @Test
    void anOperatorMaySayHowLongToWaitForAFrozenBroker() {
        assertThat(adminConfig(Map.of(TRIGGER, "60000"), Map.of(REQUEST, 5000))).containsEntry(TRIGGER, "60000");
    }

    private static Map<String, Object> adminConfig(Map<String, String> operators, Map<String, ?> required) {
        return new KafkaSettings(Topics.DEFAULT, operators).adminConfig(Map.of(), required);
    }
}
