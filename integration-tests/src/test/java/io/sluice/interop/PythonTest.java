package io.sluice.interop;

import io.sluice.testing.TestKafka;

/** Confluent's Python client on the registry that {@code sluice dev} has. */
class PythonTest extends RegistryScenarios {
    @Override
    String startRegistry(Tools tools) {
        return TestKafka.shared().registryUrl();
    }
}
