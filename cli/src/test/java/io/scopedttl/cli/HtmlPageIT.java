// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ExternalPrograms;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.interactions.WheelInput.ScrollOrigin;

/** Tests the HTML report in Chromium. */
class HtmlPageIT {
    private static final String INJECTED_MARKUP =
            "<img src=x onerror=\"document.title='ran'\"></script>";

    private static final String LONG_NAME =
            "order_lines_enriched_with_loyalty_and_the_history_of_returns";

    private static ChromeDriver browser;

    @TempDir static Path directory;

    @BeforeAll
    static void startBrowser() {
        File driver = ExternalPrograms.requireExecutable("chromedriver").toFile();
        ChromeOptions options =
                new ChromeOptions()
                        .addArguments(
                                "--headless",
                                "--window-size=1400,900",
                                "--disable-gpu",
                                "--disable-quic",
                                "--no-first-run",
                                "--disable-background-networking",
                                "--disable-component-update",
                                "--disable-sync");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser =
                new ChromeDriver(
                        new ChromeDriverService.Builder().usingDriverExecutable(driver).build(),
                        options);
    }

    @AfterAll
    static void stopBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    private static void openReport(Path script) {
        Path page = directory.resolve(script.getFileName() + ".html");
        if (!Files.exists(page)) {
            assertThat(CommandResult.runCommand("explain", script, "-o", page))
                    .isEqualTo(new CommandResult(0, "", ""));
        }
        browser.get(page.toUri().toString());
    }

    @Test
    void rendersBothAdviceCurvesBesideSql() throws IOException {
        Path page = directory.resolve("advice.html");
        Path script =
                CommandResult.writeFile(
                        directory.resolve("advised.sql"),
                        RunAdviseIT.TABLES + RunAdviseIT.COUNT_QUERY);
        assertThat(CommandResult.runCommand("run", "--advise", script, "-o", page).exitCode())
                .isZero();
        browser.get(page.toUri().toString());

        WebElement plot = browser.findElement(By.className("plot"));
        assertThat(plot.getText())
                .contains("Returns missed", "State held", "proposed 10min", "not tested yet");
        assertThat(plot.findElements(By.tagName("polyline")))
                .hasSize(2)
                .allMatch(curve -> curve.getSize().height > 50);
        assertThat(
                        browser.executeScript(
                                """
                                const frame = arguments[0].getBoundingClientRect();
                                const labels = [...arguments[0].querySelectorAll('text')].map(text => text.getBoundingClientRect());
                                return labels.filter(a => a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || labels.some(
                                  b => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2)).length;
                                """,
                                plot))
                .as("labels that are clipped or overlap")
                .isEqualTo(0L);
        browser.findElement(By.className("edit")).click();
        assertThat(browser.findElement(By.cssSelector("li.chosen")).getText())
                .contains("STATE_TTL('30d'");
    }

    private static String repeatTemplate(int count, String sql) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(i -> sql.replace("#", "" + i).replace("@", "" + (i - 1)) + "\n")
                .collect(Collectors.joining());
    }

    /**
     * Opens a job with one source, and one aggregate and one sink per insert. Insert N is on line
     * 102 + N.
     */
    private static void openWideJob() throws IOException {
        openReport(
                Files.writeString(
                        directory.resolve("wide.sql"),
                        "CREATE TABLE src (id INT, v INT) WITH ('connector' = 'kafka');\n"
                                + repeatTemplate(
                                        100,
                                        "CREATE TABLE out# (k INT, n INT) WITH ('connector' = 'blackhole');")
                                + "EXECUTE STATEMENT SET BEGIN\n"
                                + repeatTemplate(
                                        100,
                                        "INSERT INTO out# SELECT /*+ STATE_TTL('#d') */ k#, SUM(v) FROM (SELECT id + # AS k#, v FROM src) GROUP BY k#;")
                                + "END;"));
    }

    private static WebElement findElement(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    private static double evaluateNumber(String script, Object... arguments) {
        return ((Number) Objects.requireNonNull(browser.executeScript(script, arguments)))
                .doubleValue();
    }

    /**
     * Returns the property {@code side} of the element's bounding client rectangle, in screen
     * pixels.
     */
    private static double getBoundingRectValue(String selector, String side) {
        return evaluateNumber(
                "return arguments[0].getBoundingClientRect()[arguments[1]]",
                findElement(selector),
                side);
    }

    private static double getGraphScale() {
        return getBoundingRectValue(".graph", "width")
                / evaluateNumber("return arguments[0].offsetWidth", findElement(".graph"));
    }

    private static void assertWithin(String inner, String outer) {
        for (String side : List.of("left", "top")) {
            assertThat(getBoundingRectValue(inner, side))
                    .as(side)
                    .isGreaterThan(getBoundingRectValue(outer, side) - 1);
        }
        for (String side : List.of("right", "bottom")) {
            assertThat(getBoundingRectValue(inner, side))
                    .as(side)
                    .isLessThan(getBoundingRectValue(outer, side) + 1);
        }
    }

    private static void assertGraphFitsWithoutDefects() throws IOException {
        assertWithin(".graph", ".pane");
        assertThat(
                        browser.executeScript(
                                Files.readString(
                                        Path.of("src/test/resources/find-layout-defects.js"))))
                .isEqualTo(List.of());
    }

    /** Enters {@code query} in the search box and returns the text of the match counter. */
    private static String searchOperators(String query) {
        findElement("#search").sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, query);
        return findElement("#count").getText();
    }

    private static double countVisibleRows() {
        return evaluateNumber(
                "return [...document.querySelectorAll('tr')].filter(row => row.checkVisibility()).length");
    }

    private static WebElement findOperator(String name) {
        return browser.findElements(By.className("operator")).stream()
                .filter(box -> box.getText().startsWith(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void rendersOperatorsInHintColorsBesideSql() {
        openReport(Path.of("../examples/shop.sql"));
        assertThat(findOperator("Join").getText()).contains("3d | never");
        Set<String> colours = new HashSet<>();
        findOperator("Join").click();
        assertThat(findElement("li.chosen").getText()).contains("JOIN customers");
        for (String name : List.of("Deduplicate", "Join", "GroupAggregate")) {
            findOperator(name).click();
            // A join's source line is that of its last input, one line below its hint.
            WebElement line = findElement(name.equals("Join") ? "li:has(+ .chosen)" : "li.chosen");
            String colour = findOperator(name).getCssValue("background-color");
            assertThat(line.getText()).contains("STATE_TTL");
            assertThat(line.getCssValue("background-color")).isEqualTo(colour);
            assertThat(line.getRect().x)
                    .isGreaterThan(
                            findOperator(name).getRect().x + findOperator(name).getRect().width);
            colours.add(colour);
        }
        assertThat(colours).hasSize(3);
        assertThat(browser.executeScript("return performance.getEntriesByType('resource').length"))
                .isEqualTo(0L);
    }

    @Test
    void escapesMarkupInNamesAndSql() throws IOException {
        openReport(
                Files.writeString(
                        directory.resolve("a\"<b>.sql"),
                        "CREATE TABLE `%1$s` (`%1$s` INT) WITH ('connector' = 'kafka');\nSELECT DISTINCT `%1$s` /* 订单 */ FROM `%1$s`"
                                .formatted(INJECTED_MARKUP)));
        assertThat(browser.getTitle()).isEqualTo("State retention");
        assertThat(browser.findElements(By.tagName("img"))).isEmpty();
        assertThat(browser.findElement(By.id("sql")).getText())
                .contains(INJECTED_MARKUP, "订单", "a\"<b>.sql");
        assertThat(browser.findElement(By.id("jobs")).getText()).contains("key " + INJECTED_MARKUP);
    }

    @Test
    void fitsWideGraphToPaneAtAnyWindowSize() throws IOException {
        openWideJob();
        assertThat(browser.findElements(By.className("operator"))).hasSize(201);
        assertThat(browser.findElements(By.tagName("path"))).hasSize(200);
        assertGraphFitsWithoutDefects();
        assertWithin(".pane", "#jobs");
        assertThat(getGraphScale()).as("scale of the wrapped layout").isGreaterThan(0.15);
        Dimension size = browser.manage().window().getSize();
        try {
            browser.manage().window().setSize(new Dimension(500, 800));
            browser.executeAsyncScript(
                    "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
            assertWithin(".graph", ".pane");
            assertWithin(".pane", "#jobs");
        } finally {
            browser.manage().window().setSize(size);
        }
    }

    @Test
    void wrapsDeepGraphToFitPane() throws IOException {
        openReport(
                Files.writeString(
                        directory.resolve("deep.sql"),
                        repeatTemplate(31, "CREATE TABLE t@ (id INT) WITH ('connector' = 'kafka');")
                                + "SELECT t0.id FROM t0\n"
                                + repeatTemplate(30, "JOIN t# ON t#.id = t@.id")));
        assertGraphFitsWithoutDefects();
        assertWithin(".pane", "#jobs");
        assertThat(getGraphScale()).isGreaterThan(0.3);
        assertThat(searchOperators("t17")).isEqualTo("1 of 2");
        assertThat(findElement("#jobs table").getText()).contains("Join, input 2 of t17");
    }

    @Test
    void zoomsAndPansGraph() throws IOException {
        openWideJob();
        double initialScale = getGraphScale();
        findElement("[name=in]").click();
        double scaleAfterOneZoom = getGraphScale();
        assertThat(scaleAfterOneZoom).isGreaterThan(initialScale);
        new Actions(browser).sendKeys("+++-").perform();
        double scaleAfterThreeZooms = getGraphScale();
        assertThat(scaleAfterThreeZooms)
                .isCloseTo(
                        initialScale * Math.pow(scaleAfterOneZoom / initialScale, 3),
                        Offset.offset(0.01));

        // Zooming keeps the point under the pointer fixed.
        double paneCenterX =
                getBoundingRectValue(".pane", "left") + getBoundingRectValue(".pane", "width") / 2;
        double graphXAtPointer =
                (paneCenterX + 100 - getBoundingRectValue(".graph", "left")) / scaleAfterThreeZooms;
        new Actions(browser)
                .keyDown(Keys.CONTROL)
                .scrollFromOrigin(ScrollOrigin.fromElement(findElement(".pane"), 100, 0), 0, -100)
                .keyUp(Keys.CONTROL)
                .perform();
        assertThat(getGraphScale()).isGreaterThan(scaleAfterThreeZooms);
        double left = getBoundingRectValue(".graph", "left");
        assertThat(left + graphXAtPointer * getGraphScale())
                .isCloseTo(paneCenterX + 100, Offset.offset(3.0));

        new Actions(browser).dragAndDropBy(findElement(".pane"), -80, 0).perform();
        assertThat(getBoundingRectValue(".graph", "left")).isCloseTo(left - 80, Offset.offset(1.0));
        assertThat(browser.findElements(By.className("chosen"))).isEmpty();
        findElement("[name=fit]").click();
        assertThat(getGraphScale()).isEqualTo(initialScale);
    }

    @Test
    void searchesOperatorsAndNavigatesMatches() throws IOException {
        openWideJob();
        assertThat(searchOperators("out7")).isEqualTo("1 of 1");
        assertThat(searchOperators("k64")).isEqualTo("1 of 1");
        assertThat(searchOperators("3d")).isEqualTo("1 of 1");
        assertThat(countVisibleRows()).as("operator row and its fragment header row").isEqualTo(2);
        assertThat(searchOperators("line 199")).isEqualTo("1 of 2");
        assertThat(findElement("li.chosen").getText()).contains("out97");
        assertThat(searchOperators("(.*")).isEqualTo("No match");
        assertThat(countVisibleRows()).isZero();

        assertThat(searchOperators("groupagg")).isEqualTo("1 of 100");
        findElement("#search").sendKeys(Keys.ENTER);
        findElement("#next").click();
        assertThat(findElement("#count").getText()).isEqualTo("3 of 100");
        findElement("#search").sendKeys(Keys.chord(Keys.SHIFT, Keys.ENTER, Keys.ENTER, Keys.ENTER));
        assertThat(findElement("#count").getText()).isEqualTo("100 of 100");
        assertThat(getGraphScale()).isCloseTo(1, Offset.offset(0.01));
        assertWithin(".operator.chosen", ".pane");
        assertWithin("li.chosen", "#sql");

        assertThat(searchOperators("")).isEmpty();
        assertThat(countVisibleRows()).isEqualTo(200);
    }

    @Test
    void rendersUnclippedLabelsAndFailuresOfMultipleScripts() throws IOException {
        String keys = repeatTemplate(9, "key_column_#,").replace('\n', ' ');
        Path script =
                Files.writeString(
                        directory.resolve("long.sql"),
                        """
                        SET 'state.backend.type' = 'rocksdb';
                        CREATE TABLE %s (%s `%4$s` INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
                        WITH ('connector' = 'kafka', 'password' = 'changeit');
                        SELECT missing FROM %1$s;
                        SELECT /*+ STATE_TTL('90min', EVENT_TIME, REFRESH_ON_READ) */ COUNT(*)
                        FROM %1$s GROUP BY %3$s `%4$s`;
                        """
                                .formatted(
                                        LONG_NAME,
                                        keys.replace(",", " INT,"),
                                        keys,
                                        "订单编号".repeat(9)));
        Path page = directory.resolve("several.html");
        assertThat(
                        CommandResult.runCommand(
                                        "explain", script, "../examples/shop.sql", "-o", page)
                                .exitCode())
                .isNotZero();
        browser.get(page.toUri().toString());
        assertGraphFitsWithoutDefects();
        assertThat(findElement(".graph").getText())
                .contains(LONG_NAME, keys + "订单编号".repeat(9), "90min EVENT_TIME REFRESH_ON_READ");
        assertThat(findElement("#jobs").getText())
                .contains("1 statement could not be planned", "with rocksdb", "with hashmap");
        assertThat(Files.readString(page)).doesNotContain("changeit");
        findElement(".error").click();
        assertThat(findElement("li.chosen").getText()).startsWith("SELECT missing");
        assertThat(searchOperators("revenue")).isEqualTo("1 of 1");
        assertWithin(".operator.chosen", "#jobs");
    }
}
