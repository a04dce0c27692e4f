// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;

import io.scopedttl.report.Report;
import io.scopedttl.report.check.CheckRunner;
import io.scopedttl.script.ErrorFormatter;
import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptException;
import io.scopedttl.script.ScriptPaths;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.SecretRedactor;
import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.util.TemporaryClassLoaderContext;

/**
 * Reads scripts and plans them in {@link OfflineSession}s that have the same jars, options and
 * variables.
 */
public final class OfflinePlanner {
    private final List<Path> initialScripts = new ArrayList<>();
    private final List<Path> jars = new ArrayList<>();
    private final Map<String, String> options = new HashMap<>();
    private final Map<String, String> variables = new HashMap<>();
    private Function<Path, ScriptText> scriptReader = ScriptText::readFile;

    /** Returns a copy that gets the text of each script from {@code reader}. */
    public OfflinePlanner withScriptReader(Function<Path, ScriptText> reader) {
        OfflinePlanner copy = new OfflinePlanner();
        copy.initialScripts.addAll(initialScripts);
        copy.jars.addAll(jars);
        copy.options.putAll(options);
        copy.variables.putAll(variables);
        copy.scriptReader = reader;
        return copy;
    }

    public void addInitialScript(Path script) {
        ScriptPaths.addIfAbsent(initialScripts, script);
    }

    public void addJar(Path jar) {
        if (!Files.isRegularFile(jar)) {
            throw new UserErrorException(jar + ": No such jar");
        }
        jars.add(jar);
    }

    public void setOption(String key, String value) {
        options.put(key, value);
    }

    public void setVariable(String name, String value) {
        variables.put(name, value);
    }

    public List<Path> getInitialScripts() {
        return List.copyOf(initialScripts);
    }

    boolean isInitialScript(Path script) {
        return ScriptPaths.findSameFile(initialScripts, script).isPresent();
    }

    /** Returns the report of {@code script}, and throws if a statement cannot be planned. */
    public Report createReport(Path script) {
        Report report = createReportWithFailures(script);
        if (!report.failures().isEmpty()) {
            throw new UserErrorException(StringUtils.join(report.failures(), "\n"));
        }
        return report;
    }

    /**
     * Returns the report of {@code script}, with a finding for each statement that cannot be
     * planned.
     */
    public Report createReportWithFailures(Path script) {
        return createReportWithFailures(List.of(script));
    }

    /** Plans each of {@code scripts} in its own session, and checks their jobs as one pipeline. */
    public Report createReportWithFailures(List<Path> scripts) {
        List<Report> reports =
                scripts.stream()
                        .map(script -> applyToScripts(script, this::planSession))
                        .collect(toList());
        return CheckRunner.addPlanFindings(Report.of(reports)).mergeFindings();
    }

    /**
     * Applies {@code action} to the scripts read for {@code script}. A read failure becomes a
     * finding.
     */
    Report applyToScripts(Path script, Function<List<Script>, Report> action) {
        try {
            return action.apply(readScripts(List.of(script)));
        } catch (ScriptException readFailure) {
            return new Report(
                    List.of(),
                    List.of(ErrorFormatter.toFinding(readFailure, SecretRedactor.NONE, "")),
                    List.of());
        }
    }

    /** Returns the init scripts followed by {@code scripts}, without duplicates. */
    public List<Path> prependInitialScripts(List<Path> scripts) {
        return Stream.concat(
                        initialScripts.stream(),
                        scripts.stream().filter(script -> !isInitialScript(script)))
                .distinct()
                .collect(toList());
    }

    /** Reads the init scripts, followed by {@code scripts}. */
    public List<Script> readScripts(List<Path> scripts) {
        return prependInitialScripts(scripts).stream()
                .map(file -> new Script(scriptReader.apply(file).withVariables(variables)))
                .collect(toList());
    }

    /** Plans {@code scripts} in order, in one new session. The findings are not merged. */
    public Report planScripts(List<Script> scripts) {
        return CheckRunner.addPlanFindings(planSession(scripts));
    }

    /** Returns {@link OfflineSession#createReport} of a new session. */
    Report planSession(List<Script> scripts) {
        try (URLClassLoader loader =
                        new URLClassLoader(
                                getJarUrls(), Thread.currentThread().getContextClassLoader());
                TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(loader)) {
            return new OfflineSession(
                            options,
                            loader,
                            SecretRedactor.collectSecrets(scripts, options, variables))
                    .createReport(scripts);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private URL[] getJarUrls() throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            urls.add(jar.toUri().toURL());
        }
        return urls.toArray(URL[]::new);
    }
}
