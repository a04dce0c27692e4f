// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import io.scopedttl.parser.HintedSql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.command.SetOperation;

/** Utilities for test scripts, in which a semicolon at the end of a line terminates a statement. */
public final class SqlScripts {
    private SqlScripts() {}

    public static String readResource(String name) {
        try {
            return IOUtils.resourceToString(name, StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<String> splitStatements(String script) {
        return Arrays.stream(script.split("(?m);\\s*$"))
                .map(String::strip)
                .filter(statement -> !statement.isEmpty())
                .toList();
    }

    public static String removeHints(String script) {
        return HintedSql.parse(script).getPlainSql();
    }

    /** Runs the script's settings and definitions, and returns its queries and inserts. */
    public static List<Operation> prepareScript(TableEnvironment env, String script) {
        TableEnvironmentInternal internal = (TableEnvironmentInternal) env;
        List<Operation> job = new ArrayList<>();
        for (String statement : splitStatements(script)) {
            Operation operation = internal.getParser().parse(statement).get(0);
            if (operation instanceof SetOperation set) {
                env.getConfig().set(set.getKey().orElseThrow(), set.getValue().orElseThrow());
            } else if (operation instanceof QueryOperation
                    || operation instanceof ModifyOperation) {
                job.add(operation);
            } else {
                internal.executeInternal(operation);
            }
        }
        return job;
    }

    /**
     * Returns the EXPLAIN output for the queries and inserts of {@code script}, planned as one job.
     */
    public static ExplainOutput explainScript(TableEnvironment env, String script) {
        return new ExplainOutput(
                ((TableEnvironmentInternal) env).explainInternal(prepareScript(env, script)));
    }
}
