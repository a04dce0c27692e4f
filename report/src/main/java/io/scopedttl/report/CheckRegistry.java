// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toUnmodifiableList;

import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** The checks that the service file of {@link Check} lists. The build generates that file. */
public final class CheckRegistry {
    private static final List<Check> CHECKS = loadChecks(Check.class.getClassLoader());

    private CheckRegistry() {}

    static List<Check> loadChecks(ClassLoader loader) {
        return ServiceLoader.load(Check.class, new FirstResourceLoader(loader)).stream()
                .map(ServiceLoader.Provider::get)
                .sorted()
                .collect(toUnmodifiableList());
    }

    /** Returns all checks in listing order. */
    public static List<Check> getChecks() {
        if (CHECKS.isEmpty()) {
            throw new IllegalStateException(
                    "The class path has no META-INF/services/"
                            + Check.class.getName()
                            + ". A jar that bundles scoped-ttl must include its service files.");
        }
        return CHECKS;
    }

    /** Returns the checks whose findings can be suppressed, in listing order. */
    public static List<Check> getSuppressibleChecks() {
        return getChecks().stream().filter(check -> !check.isPlanningFailure()).collect(toList());
    }

    /** Returns the check whose code equals {@code code}, if any. */
    public static Optional<Check> findCheck(String code) {
        return getChecks().stream().filter(check -> check.getCode().equals(code)).findFirst();
    }

    /**
     * Returns the suppressible check whose code equals {@code text}, ignoring case and surrounding
     * whitespace.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static Check parseCode(String text) {
        List<Check> checks = getSuppressibleChecks();
        for (Check check : checks) {
            if (check.getCode().equalsIgnoreCase(text.strip())) {
                return check;
            }
        }
        throw new IllegalArgumentException(
                "There is no finding '" + text + "'. The codes are " + checks);
    }

    /**
     * Lists only the first resource of each name. Flink's lib/ and a job can each contain a version
     * of scoped-ttl, and the checks of the other version are not subclasses of this {@link Check}.
     */
    private static final class FirstResourceLoader extends ClassLoader {
        FirstResourceLoader(ClassLoader parent) {
            super(parent);
        }

        @Override
        public Enumeration<URL> getResources(String name) {
            URL resource = getResource(name);
            return Collections.enumeration(resource == null ? List.of() : List.of(resource));
        }
    }
}
