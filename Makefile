# Needs JDK 25 or later, Maven 3.10 or later, and make 3.81 or later.
MVN = mvn -B
# The Kafka that tests run on: embedded or testcontainers.
KAFKA = embedded
# Runs a main class among the integration tests.
HARNESS = "$${JAVA_HOME:+$$JAVA_HOME/bin/}java" -Dsluice.home=. -Dlogback.configurationFile=.mvn/logback-test.xml \
	--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -Dio.netty.leakDetection.level=disabled \
	-cp "integration-tests/target/test-classes:$$(cat integration-tests/target/classpath.txt)"

.PHONY: build demo run dist install uninstall libraries test interop bench chaos format clean

build:
	@echo "Building. The first time, Maven downloads Sluice's libraries."
	@$(MVN) -q -Dmaven.test.skip=true -pl cli -am package

demo: build
	@bin/sluice demo

run: build
	@bin/sluice dev

# Puts the publisher, the policy client and the read API's stubs in the local Maven repository.
libraries:
	@$(MVN) -q -Dmaven.test.skip=true -pl producer/publisher,gateway-pep/client,schemas/directory -am install

dist: build
	@infra/release/release.sh dist

# PREFIX=DIR (default: ~/.local) and DESTDIR=DIR reach the script in its environment, so they may hold any character.
install: build
	@infra/release/release.sh install

uninstall:
	@infra/release/release.sh uninstall

# From clean, because Error Prone sees only the files that are compiled. Two modules at a time, since tests mostly wait.
test:
	$(MVN) --no-transfer-progress -T2 -Plint -Dtest.kafka=$(KAFKA) clean package

# ONLY=CurlTest,GitTest picks classes.
interop:
	@integration-tests/interop/install.sh
	$(MVN) --no-transfer-progress -pl integration-tests -am -Dtest='$(or $(ONLY),io/sluice/interop/*Test)' package

# ONLY=id,prefix picks rows.
bench:
	@integration-tests/interop/install.sh envoy
	@$(MVN) -q -DskipTests package
	@$(HARNESS) io.sluice.bench.Bench $(ONLY)

# SEED=n repeats a run's faults. SABOTAGE=name removes a protection, and passes if its checker notices.
FAULTS = 200
chaos:
	@$(MVN) -q -DskipTests package
	@$(HARNESS) io.sluice.chaos.Chaos --faults=$(FAULTS) $(SEED:%=--seed=%) $(SABOTAGE:%=--sabotage=%)

format:
	$(MVN) -q spotless:apply

clean:
	$(MVN) -q clean
