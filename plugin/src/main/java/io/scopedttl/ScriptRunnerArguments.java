// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptPaths;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.VariableFile;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The arguments of {@link ScriptRunner}. No error quotes an argument, as it may be a password. */
final class ScriptRunnerArguments {
    private static final String USAGE =
            "Usage: [--init SCRIPT]... [--var NAME=VALUE]... [--var-file FILE]... [--variables] SCRIPT";

    private final List<Path> initialScripts = new ArrayList<>();
    private final List<String> operands = new ArrayList<>();
    private final List<Path> variableFiles = new ArrayList<>();
    private final Map<String, String> argumentVariables = new LinkedHashMap<>();
    private boolean substitutesVariables;

    ScriptRunnerArguments(String... arguments) {
        Deque<String> remaining = new ArrayDeque<>(List.of(arguments));
        while (!remaining.isEmpty()) {
            String argument = remaining.pop();
            if (argument.equals("--variables")) {
                substitutesVariables = true;
            } else if (argument.startsWith("--") || argument.equals("-i")) {
                parseOption(argument, remaining);
            } else {
                operands.add(argument);
            }
        }
        if (operands.size() != 1) {
            throw createError("Expected the path of 1 SQL script, but got " + operands.size());
        }
    }

    private void parseOption(String argument, Deque<String> remaining) {
        String[] parts = argument.split("=", 2);
        if (parts.length == 2) {
            remaining.push(parts[1]);
        }
        String option = parts[0];
        switch (option) {
            case "-i":
            case "--init":
                initialScripts.add(Path.of(popValue(option, remaining)));
                break;
            case "--var-file":
                variableFiles.add(Path.of(popValue(option, remaining)));
                substitutesVariables = true;
                break;
            case "--var":
                String[] assignment = popValue(option, remaining).split("=", 2);
                if (assignment.length != 2) {
                    throw createError("The value of --var must be NAME=VALUE");
                }
                argumentVariables.put(assignment[0], assignment[1]);
                substitutesVariables = true;
                break;
            default:
                throw createError("Unknown option");
        }
    }

    private static String popValue(String option, Deque<String> remaining) {
        if (remaining.isEmpty()) {
            throw createError(option + " requires a value");
        }
        return remaining.pop();
    }

    private static IllegalArgumentException createError(String problem) {
        return new IllegalArgumentException(problem + ". " + USAGE);
    }

    Map<String, String> loadVariables() {
        return VariableFile.loadVariables(variableFiles, argumentVariables);
    }

    /**
     * Reads the init scripts followed by the script. Substitutes {@code variables} only if an
     * option has requested it.
     */
    List<Script> readScripts(Map<String, String> variables) {
        return ScriptPaths.listSessionScripts(initialScripts, Path.of(operands.get(0))).stream()
                .map(ScriptText::readFile)
                .map(text -> substitutesVariables ? text.withVariables(variables) : text)
                .map(Script::parseForExecution)
                .collect(Collectors.toList());
    }
}
