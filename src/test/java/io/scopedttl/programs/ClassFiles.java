// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.programs;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Reads the classes of one of Flink's jars, so that no test has to list them. */
final class ClassFiles {
    private ClassFiles() {}

    /**
     * Returns the bytecode, by binary name, of the classes that match {@code filter} in the jar
     * that contains {@code member}.
     */
    static Map<String, byte[]> readClassesFromJarOf(Class<?> member, Predicate<String> filter)
            throws IOException, URISyntaxException {
        File file = new File(member.getProtectionDomain().getCodeSource().getLocation().toURI());
        Map<String, byte[]> classes = new TreeMap<>();
        try (JarFile jar = new JarFile(file)) {
            for (JarEntry entry : jar.stream().toList()) {
                String name = entry.getName().replace(".class", "").replace('/', '.');
                if (entry.getName().endsWith(".class") && filter.test(name)) {
                    classes.put(name, jar.getInputStream(entry).readAllBytes());
                }
            }
        }
        return classes;
    }
}
