package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.harness.FreePorts;
import io.sluice.harness.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console in a real browser. Screenshots go to target/screenshots, and docs/console.png is one of them. */
@ExtendWith(Stack.Shared.class)
class ChromiumTest {
    private static final String MARKUP = "\"><img src=x onerror=alert(1)><b class='planted'>&amp;</b>";
    private static final String UID = "7c1d52e6-0b3a-4f58-9d27-5a6e8c4b1f90";
    private static final String VENDOR = "{tlsPassthrough: {hostnames: [api.vendor.test], ports: {numbers: [443]}}}";
    private static final String PACKAGES = "{tlsPassthrough: {hostnames: ['*.pkgs.test'], ports: {numbers: [443]}}}";
    private static final String MIRROR = "{http: {hostnames: [mirror.shop.test], ports: {numbers: [80, 3142]}}}";

    @TempDir
    static Path dir;

    private static Browser browser;

    private final Stack stack;
    private final String console;

    ChromiumTest(Stack stack) {
        this.stack = stack;
        console = "http://127.0.0.1:" + stack.console().getPort();
    }

    @BeforeAll
    static void startBrowser() {
        browser = new Browser(dir.resolve("profile"));
    }

    @AfterAll
    static void stopBrowser() {
        browser.close();
    }

    @BeforeEach
    void useADesktop() {
        browser.emulate(1200, 860, "light");
    }

    @AfterEach
    void leaveThePage() {
        browser.open("about:blank");
        browser.complaints();
    }

    @Test
    void anOperatorFindsAnActorAsksWhyAndSeesAChangeArrive() throws IOException {
        run("shop/agent", "ci", VENDOR);
        as("platform-sync", "policy", "set", "--atespace=shop", "--name=mirrors", file(MIRROR));
        try (Subscriber first = subscribe("egress@gateway-0", "shop/agent");
                Subscriber second = subscribe("egress@gateway-1", "shop/agent")) {
            browser.open(console + "/");
            browser.element("[name=q]").sendKeys("shop/ag", Keys.ENTER);
            awaitText("main tbody", "shop/agent");
            shoot("search");
            browser.element("main tbody a").sendKeys(Keys.ENTER);
            awaitText("#policy", "api.vendor.test", "mirror.shop.test", "shared");

            browser.element("#url").sendKeys("https://eu.pkgs.test", Keys.ENTER);
            awaitText("#answer", "denied", "no rule allows TLS to eu.pkgs.test");
            browser.element("#url").sendKeys("/half-typed");
            as("deploy-bot", "policy", "set", "shop/agent", file(VENDOR, PACKAGES));

            awaitText("#answer", "allowed", "rules[1] of its own document default");
            awaitText("#history .added", "*.pkgs.test");
            String generation = browser.text(".facts > :first-child code");
            awaitText(
                    "#delivery",
                    "gateway-0",
                    "current",
                    generation,
                    generation,
                    "gateway-1",
                    "current",
                    generation,
                    generation);
            assertThat(browser.element("#url").getDomProperty("value")).contains("/half-typed");

            browser.open(console + "/actors/shop/agent?url=https://cdn.eu.pkgs.test");
            awaitText("#answer", "denied", "stands for one label");
            shoot("actor");

            first.refuseWith("rules[1]: wildcards are not supported");
            second.refuseWith("the cache is full");
            stack.sluice("policy", "set", "shop/agent", file(PACKAGES, VENDOR));
            browser.open(console + "/");
            awaitText("#gateways", "gateway-0", "1 NACKed", "wildcards are not supported");
            shoot("pipeline");
        }
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void markupInAnAuthorANodeANackOrAQueryStaysText() throws IOException {
        run("markup/agent", MARKUP, VENDOR);
        try (Subscriber gateway = subscribe(MARKUP, "markup/agent")) {
            browser.open(console + "/actors/markup/agent");
            awaitText("#delivery th", MARKUP);
            gateway.refuseWith(MARKUP);
            as(MARKUP, "policy", "set", "markup/agent", file(PACKAGES));

            awaitInert("#delivery .refusal");
            awaitInert("#history .author");
            awaitInert(".facts");
            browser.element("#url").sendKeys(MARKUP, Keys.ENTER);
            awaitText("#answer", "url:");
            assertThat(browser.element("#url").getDomProperty("value")).isEqualTo(MARKUP);
            awaitInert("#delivery th");

            browser.open(console + "/");
            awaitInert("#gateways .refusal");
            browser.element("[name=q]").sendKeys(MARKUP, Keys.ENTER);
            awaitInert(".heading");
        }
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void thePipelineMovesUntilItIsPaused() {
        browser.open(console + "/");
        awaitText("#stages", "log", "resolver", "edge", "gateways");
        String loaded = browser.text("time");
        await().atMost(Duration.ofSeconds(30)).until(() -> !browser.text("time").equals(loaded));

        browser.element("#live").sendKeys(Keys.SPACE);

        assertThat(browser.text("#live")).isEqualTo("Paused");
        String paused = browser.text("time");
        await().during(Duration.ofSeconds(3)).until(() -> browser.text("time").equals(paused));
    }

    @Test
    void aStageThatIsDownIsNamedAndSoIsAConsoleThatStops() throws IOException {
        String address = FreePorts.next().toString();
        List<String> arguments = List.of(
                "console",
                "--listen=" + address,
                "--insecure",
                "--resolver=" + FreePorts.next(),
                "--edge=" + FreePorts.next());
        try (Program alone = stack.tools().start("console", Program.sluice(Program.QUICK_START, arguments))) {
            alone.awaitUntil(() -> alone.output().contains("http://" + address));

            browser.open("http://" + address + "/actors/shop/agent");
            awaitText("#summary", "shop/agent", "cannot read from the resolver");
            shoot("actor-down");
            browser.open("http://" + address + "/");
            awaitText("#verdict", "resolver: down");
            shoot("pipeline-down");
        }
        awaitText("#live", "Not updating");
    }

    @Test
    void aNameThatIsPointedAtLoopbackGetsNothing() {
        browser.open("http://" + Browser.REBOUND + ":" + stack.console().getPort() + "/actors");

        assertThat(browser.text("body"))
                .contains("does not answer under this name")
                .doesNotContain("interop/agent");
    }

    private void run(String actor, String author, String rule) throws IOException {
        String entry = "{actor: %s, uid: %s, state: running, worker: 10.8.0.17, policies: {default: {rules: [%s]}}}"
                .formatted(actor, UID, rule);
        Path file = Files.writeString(dir.resolve("entry.yaml"), "--- " + entry);
        as(author, "apply", "--file=" + file);
    }

    /** Commands sign with the user's name, and these run in this JVM. */
    private void as(String author, String... command) {
        String user = System.setProperty("user.name", author);
        try {
            stack.sluice(command);
        } finally {
            System.setProperty("user.name", user);
        }
    }

    private Subscriber subscribe(String node, String actor) {
        return new Subscriber(stack.openEdge(), node, actor + "/" + UID);
    }

    private static String file(String... rules) throws IOException {
        return "--file=" + Files.writeString(dir.resolve("policy.yaml"), "rules: [" + String.join(", ", rules) + "]");
    }

    private static void awaitText(String selector, String... parts) {
        await().atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(browser.text(selector)).containsSubsequence(parts));
    }

    private static void awaitInert(String selector) {
        awaitText(selector, MARKUP);
        assertThat(browser.evaluate("document.querySelectorAll('.planted, main img').length"))
                .isEqualTo(0L);
    }

    private static void shoot(String page) throws IOException {
        browser.emulate(375, 1300, "dark");
        browser.screenshot(page + "-phone");
        assertThat(browser.evaluate("document.documentElement.scrollWidth"))
                .as("the width of " + page)
                .isEqualTo(375L);
        browser.emulate(1200, 860, "light");
        browser.screenshot(page);
    }
}
