// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScriptPlanner;
import io.scopedttl.report.Report;
import io.scopedttl.report.ReportDiff;
import io.scopedttl.report.RestoreCompatibility;
import io.scopedttl.support.SqlScripts;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectPath;
import org.junit.jupiter.api.function.Executable;

/** The saved report of the script in {@code scriptDirectory}, and the stored text of its view. */
record ReportFixture(Path scriptDirectory, Path directory) implements StoredFixture {
    static final String REPORT_FILE = "report.json";
    static final String STORED_VIEW_FILE = "stored-view.sql";

    @Override
    public Map<String, Executable> createChecks(Path tempDirectory) {
        return Map.of(
                "report, read completely", this::assertReportIsReadCompletely,
                "report, compared with its script",
                        () -> assertNoDifference(readScript("view.sql"), tempDirectory),
                "report, compared with the stored view",
                        () -> assertNoDifference(readFixture(STORED_VIEW_FILE), tempDirectory));
    }

    private void assertReportIsReadCompletely() throws IOException {
        String saved = readFixture(REPORT_FILE);
        assertThat(JsonValues.flattenJson(Report.fromJson(saved).toJson()))
                .containsAllEntriesOf(JsonValues.flattenJson(saved));
    }

    private void assertNoDifference(String viewQuery, Path tempDirectory) throws IOException {
        Report saved = Report.fromJson(readFixture(REPORT_FILE));
        Report current = createPlanner().report(writeJob(viewQuery, tempDirectory));
        ReportDiff diff = ReportDiff.compareReports(saved, current, null, null);

        assertThat(diff.hasChanges()).as("%s", diff).isFalse();
        assertThat(diff.getCompatibilities())
                .as("%s", diff)
                .hasSameSizeAs(saved.jobs())
                .extracting(RestoreCompatibility::getCompatibility)
                .containsOnly(RestoreCompatibility.Compatibility.RESTORES);
    }

    @Override
    public void writeIfMissing(Path tempDirectory) throws Exception {
        if (Files.exists(directory.resolve(REPORT_FILE))) {
            return;
        }
        Files.createDirectories(directory);
        Path job = writeJob(readScript("view.sql"), tempDirectory);
        // Unlike explain, check also fills in the edits of the findings.
        String json = createPlanner().check(job, UnaryOperator.identity()).toJson();
        Files.writeString(
                directory.resolve(REPORT_FILE),
                json.replace(tempDirectory + File.separator, "")
                        .replace(scriptDirectory + File.separator, ""));
        Files.writeString(directory.resolve(STORED_VIEW_FILE), createStoredViewText() + "\n");
    }

    private String createStoredViewText() throws Exception {
        TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        // The stored text does not depend on the connectors, which are not on the class path.
        SqlScripts.prepareScript(
                tables,
                readScript("tables.sql")
                        .replaceAll("WITH \\(.*\\)", "WITH ('connector' = 'datagen')"));
        tables.executeSql("CREATE VIEW stored AS " + readScript("view.sql"));
        CatalogView view =
                (CatalogView)
                        tables.getCatalog(tables.getCurrentCatalog())
                                .orElseThrow()
                                .getTable(new ObjectPath(tables.getCurrentDatabase(), "stored"));
        return view.getExpandedQuery();
    }

    private ScriptPlanner createPlanner() {
        return new ScriptPlanner().init(scriptDirectory.resolve("tables.sql"));
    }

    private Path writeJob(String viewQuery, Path tempDirectory) throws IOException {
        return Files.writeString(
                tempDirectory.resolve("job.sql"),
                readScript("job.sql").replace("${view}", viewQuery.strip()));
    }

    private String readScript(String fileName) throws IOException {
        return Files.readString(scriptDirectory.resolve(fileName));
    }

    private String readFixture(String fileName) throws IOException {
        return Files.readString(directory.resolve(fileName));
    }

    @Override
    public String toString() {
        return "report";
    }
}
