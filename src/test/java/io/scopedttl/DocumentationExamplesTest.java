// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Check;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.Report;
import io.scopedttl.support.SqlScripts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Verifies the SQL and Java examples in README.md and docs/. */
class DocumentationExamplesTest {
    private static final Path PROJECT_DIRECTORY = Path.of("../..");

    @TempDir Path directory;

    @TestFactory
    Stream<DynamicTest> plansEachSqlExample() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(PROJECT_DIRECTORY.resolve("README.md")));
        try (Stream<Path> files = Files.list(PROJECT_DIRECTORY.resolve("docs"))) {
            files.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
        }
        List<Named<String>> examples = new ArrayList<>();
        for (Path page : pages) {
            examples.addAll(findExamples(page, "sql"));
        }
        assertThat(examples).hasSizeGreaterThan(3);
        return DynamicTest.stream(examples.stream(), this::assertEachHintTakesEffect);
    }

    @TestFactory
    Stream<DynamicTest> compilesEachJavaApiExample() throws IOException {
        List<Named<String>> examples =
                findExamples(PROJECT_DIRECTORY.resolve("docs/java-api.md"), "java");
        assertThat(examples).hasSizeGreaterThan(1);
        return DynamicTest.stream(examples.stream(), this::assertCompiles);
    }

    private static List<Named<String>> findExamples(Path page, String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\\R(.*?)```")
                .matcher(Files.readString(page))
                .results()
                .map(match -> Named.of(page.getFileName() + " at " + match.start(), match.group(1)))
                .toList();
    }

    private void assertEachHintTakesEffect(String sql) throws IOException {
        Path tables =
                Files.writeString(
                        directory.resolve("tables.sql"), SqlScripts.readResource("/manual.sql"));
        Path script = Files.writeString(directory.resolve("example.sql"), sql);

        Report report = new ScriptPlanner().init(tables).report(script);

        Stream<Fragment> fragments =
                report.jobs().stream().flatMap(job -> job.getFragments().stream());
        assertThat(fragments.filter(Fragment::isScope))
                .as(sql)
                .hasSize(StringUtils.countMatches(sql, "STATE_TTL"));
        assertThat(report.findings())
                .as(sql)
                .noneMatch(finding -> finding.getCode().equals("stateless-scope"))
                .noneMatch(finding -> finding.getCheck().getSeverity() == Check.Severity.ERROR);
    }

    private void assertCompiles(String example) throws IOException {
        Path source = Files.writeString(directory.resolve("Example.java"), wrapInClass(example));
        ByteArrayOutputStream diagnostics = new ByteArrayOutputStream();
        String[] arguments = {
            "-proc:none",
            "-cp",
            System.getProperty("java.class.path"),
            "-d",
            directory.toString(),
            source.toString()
        };

        int exitCode =
                ToolProvider.getSystemJavaCompiler().run(null, diagnostics, diagnostics, arguments);

        assertThat(exitCode).as("exit code of javac:%n%s", diagnostics).isZero();
    }

    /**
     * Returns a compilation unit for {@code example}, which has imports and then either a test
     * method or statements that use {@code tables}.
     */
    private static String wrapInClass(String example) {
        Map<Boolean, String> linesByIsImport =
                example.lines()
                        .collect(partitioningBy(line -> line.startsWith("import "), joining("\n")));
        String members = linesByIsImport.get(false);
        if (!members.contains("@Test")) {
            members =
                    "void run(%s tables) {%n%s%n}"
                            .formatted(StreamTableEnvironment.class.getName(), members);
        }
        return "%s%nclass Example {%n%s%n}".formatted(linesByIsImport.get(true), members);
    }
}
