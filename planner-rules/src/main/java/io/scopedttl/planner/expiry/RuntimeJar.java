// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import io.scopedttl.runtime.Retention;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.security.CodeSource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipFile;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableConfig;

/** Adds the runtime jar to the job's pipeline jars, for TaskManagers that do not have it. */
final class RuntimeJar {
    private static final String RUNTIME_CLASS_ENTRY =
            Retention.class.getName().replace('.', '/') + ".class";

    private RuntimeJar() {}

    static void addToPipelineJars(
            StreamExecutionEnvironment environment, TableConfig sessionConfig) {
        CodeSource source = Retention.class.getProtectionDomain().getCodeSource();
        URL jar = source == null ? null : source.getLocation();
        // A jar in usrlib/ has a relative path, and is already available on the TaskManagers.
        if (jar == null
                || !jar.getPath().startsWith("/")
                || !jar.getPath().endsWith(".jar")
                || !sessionConfig.get(DeploymentOptions.PROGRAM_CONFIG_ENABLED)) {
            return;
        }
        Set<String> jars = new LinkedHashSet<>();
        environment.getConfiguration().getOptional(PipelineOptions.JARS).ifPresent(jars::addAll);
        sessionConfig.getOptional(PipelineOptions.JARS).ifPresent(jars::addAll);
        if (jars.stream().noneMatch(RuntimeJar::hasRuntimeClass)) {
            jars.add(jar.toString());
        }
        Configuration jarsConfig = new Configuration().set(PipelineOptions.JARS, List.copyOf(jars));
        environment.configure(jarsConfig);
        // After ADD JAR, Flink replaces the environment's jar list with one derived from the
        // session configuration.
        if (sessionConfig.getConfiguration().contains(PipelineOptions.JARS)) {
            sessionConfig.addConfiguration(jarsConfig);
        } else if (!sessionConfig
                .getOptional(PipelineOptions.JARS)
                .equals(jarsConfig.getOptional(PipelineOptions.JARS))) {
            // Add the jar to the root configuration, so that the session's own settings are
            // unchanged.
            Configuration defaults =
                    Configuration.fromMap(sessionConfig.getRootConfiguration().toMap());
            defaults.addAll(jarsConfig);

            sessionConfig.setRootConfiguration(defaults);
        }
    }

    private static boolean hasRuntimeClass(String jar) {
        try (ZipFile zipFile = new ZipFile(new File(URI.create(jar)))) {
            return zipFile.getEntry(RUNTIME_CLASS_ENTRY) != null;
        } catch (IOException | IllegalArgumentException notALocalJar) {
            return false;
        }
    }
}
