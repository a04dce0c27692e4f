// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** Creates table environments with the tables of schema.sql, with or without the plug-in. */
public final class TableEnvironments {
    public static final String JOB_TTL = "table.exec.state.ttl";

    /**
     * Caches the result per service file, so that this filter adds no overhead to the benchmark's
     * baseline.
     */
    private static final Map<String, Boolean> IS_PLUGIN_SERVICE_BY_URL = new ConcurrentHashMap<>();

    /** Filters out the plug-in's service entry, which disables the plug-in. */
    public static final ClassLoader BASELINE_CLASS_LOADER =
            new ClassLoader(TableEnvironments.class.getClassLoader()) {
                @Override
                public Enumeration<URL> getResources(String name) throws IOException {
                    List<URL> resources = Collections.list(super.getResources(name));
                    resources.removeIf(url ->
                            name.startsWith("META-INF/services/")
                                    && IS_PLUGIN_SERVICE_BY_URL.computeIfAbsent(
                                            url.toString(), key -> isPluginServiceFile(url)));
                    return Collections.enumeration(resources);
                }
            };

    private TableEnvironments() {}

    public static TableEnvironment createWithPlugin() {
        return registerSchema(TableEnvironment.create(EnvironmentSettings.inStreamingMode()));
    }

    public static TableEnvironment createBaseline() {
        return registerSchema(TableEnvironment.create(createBaselineSettings()));
    }

    public static EnvironmentSettings createBaselineSettings() {
        return EnvironmentSettings.newInstance()
                .inStreamingMode()
                .withClassLoader(BASELINE_CLASS_LOADER)
                .build();
    }

    public static <T extends TableEnvironment> T registerSchema(T env) {
        env.getConfig().set(JOB_TTL, "36h");
        SqlScripts.splitStatements(SqlScripts.readResource("/schema.sql")).forEach(env::executeSql);
        return env;
    }

    private static boolean isPluginServiceFile(URL serviceFile) {
        try {
            return IOUtils.toString(serviceFile, StandardCharsets.UTF_8)
                    .contains("io.scopedttl.plugin");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
