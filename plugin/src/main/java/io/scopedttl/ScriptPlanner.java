// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import io.scopedttl.offline.OfflinePlanner;
import io.scopedttl.offline.ScriptChecker;
import io.scopedttl.report.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.ValidationException;

/**
 * Creates reports of SQL scripts offline: it starts no job and opens no catalog, and uses a stub
 * for each connector whose jar is missing.
 */
public final class ScriptPlanner {
    private final OfflinePlanner planner = new OfflinePlanner();

    /** Adds a script of shared definitions, which is read before each script that is planned. */
    public ScriptPlanner init(Path script) {
        planner.addInitialScript(script);
        return this;
    }

    /** Adds a jar with connectors, formats or functions, in addition to those on the class path. */
    public ScriptPlanner jar(Path jar) {
        planner.addJar(jar);
        return this;
    }

    /** Sets a Flink option, as the cluster's configuration would. */
    public ScriptPlanner set(String key, String value) {
        planner.setOption(key, value);
        return this;
    }

    /** Sets the value that is substituted for each {@code ${name}} in a script. */
    public ScriptPlanner variable(String name, String value) {
        planner.setVariable(name, value);
        return this;
    }

    /**
     * Plans every job of {@code script} and returns the report.
     *
     * @throws ValidationException if a statement cannot be planned; the message has the file, the
     *     line and the cause
     */
    public Report report(Path script) {
        return planner.createReport(script);
    }

    /**
     * Plans every statement of {@code script} that can be planned, and lists the others in {@link
     * Report#failures}.
     */
    public Report reportWithFailures(Path script) {
        return planner.createReportWithFailures(script);
    }

    /**
     * Like {@link #reportWithFailures}, and adds the edits that fix the findings. The search for
     * edits plans {@code script} several times.
     *
     * @param policy adds or removes findings, as {@link Report#withMaximum} does
     */
    public Report check(Path script, UnaryOperator<Report> policy) {
        return new ScriptChecker(planner, policy).checkScript(script);
    }

    /**
     * Checks {@code scripts} as one pipeline: a job that reads what another writes is checked
     * against that writer.
     */
    public Report check(
            List<Path> scripts,
            UnaryOperator<Report> policy,
            BiConsumer<Path, Report> reportListener) {
        return new ScriptChecker(planner, policy).checkScripts(scripts, reportListener);
    }
}
