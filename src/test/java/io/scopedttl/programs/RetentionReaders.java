// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.programs;

import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;

/**
 * Finds the classes of Flink's planner that read the idle-state retention, by scanning their class
 * files.
 */
final class RetentionReaders {
    /**
     * Exec nodes that use the retention option as their allowed lateness, which a hint must not
     * change.
     */
    static final Set<String> WINDOW_AGGREGATES =
            Set.of("GroupWindowAggregate", "PythonGroupWindowAggregate");

    private static final Pattern RETENTION_ACCESS_PATTERN =
            Pattern.compile(
                    "IDLE_STATE_RETENTION|StateRetention|getStateTtlFor|OperatorDefaultMeta"
                            + "|table\\.exec\\.state\\.ttl");

    private RetentionReaders() {}

    /** Returns the simple class names, without the "StreamExec" prefix of exec nodes. */
    static Set<String> findClassNames() throws Exception {
        Set<String> readers = new TreeSet<>();
        ClassFiles.readClassesFromJarOf(
                        ExecNode.class, name -> name.startsWith("org.apache.flink."))
                .forEach((name, bytes) -> {
                    if (RETENTION_ACCESS_PATTERN
                            .matcher(new String(bytes, StandardCharsets.ISO_8859_1))
                            .find()) {
                        String outer = StringUtils.substringBefore(name, "$");
                        readers.add(ClassUtils.getShortClassName(outer).replace("StreamExec", ""));
                    }
                });
        return readers;
    }
}
