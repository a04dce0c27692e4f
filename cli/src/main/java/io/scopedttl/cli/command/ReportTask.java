// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.launch.FlinkTask;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Plans the script or the directory of scripts at {@code path}, and returns the report as JSON. */
record ReportTask(PlannerSettings settings, File path) implements FlinkTask<String> {
    @Override
    public String execute() throws IOException {
        List<Path> scripts = settings.findScripts(List.of(path.toPath()));
        return settings.createPlanner().createReportWithFailures(scripts).toJson();
    }
}
