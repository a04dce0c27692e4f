// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.scopedttl.script.ErrorFormatter;
import io.scopedttl.script.ExecutingSession;
import io.scopedttl.script.ResultPrinter;
import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptException;
import io.scopedttl.script.ScriptExecutor;
import io.scopedttl.script.SecretRedactor;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.client.DuplicateJobSubmissionException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableException;
import org.apache.flink.util.ExceptionUtils;

/**
 * The jar's main class: a Flink program that runs a SQL script, including its hints. Its arguments
 * are {@code [--init SCRIPT]... [--var NAME=VALUE]... [--var-file FILE]... [--variables] SCRIPT}.
 */
public final class ScriptRunner {
    private ScriptRunner() {}

    public static void main(String[] args) {
        ScriptRunnerArguments arguments = new ScriptRunnerArguments(args);
        SecretRedactor secrets = SecretRedactor.NONE;
        try {
            Map<String, String> variables = arguments.loadVariables();
            List<Script> scripts = arguments.readScripts(variables);
            secrets = SecretRedactor.collectSecrets(scripts, Map.of(), variables);
            runScripts(scripts, secrets);
        } catch (ScriptException e) {
            // Drop the causes, because Flink logs them and they list connector options.
            // DuplicateJobSubmissionException is kept: after a failover, it signals to the new
            // JobManager that the job has already terminated.
            throw new TableException(
                    ErrorFormatter.formatFailure(e, secrets),
                    ExceptionUtils.findThrowable(e, DuplicateJobSubmissionException.class)
                            .orElse(null));
        }
    }

    private static void runScripts(List<Script> scripts, SecretRedactor secrets) {
        ExecutingSession session =
                new ExecutingSession(
                        new Configuration(),
                        (options, jars) ->
                                StreamExecutionEnvironment.getExecutionEnvironment(options),
                        new ResultPrinter(new PrintWriter(System.out, true, UTF_8), secrets));
        new ScriptExecutor(session, System.err::println).executeScripts(scripts);
    }
}
