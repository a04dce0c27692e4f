// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * A behavior of a job that the model forbids.
 *
 * @param kind the category by which similar violations are grouped
 */
public record ModelViolation(String kind, String detail) {

    /** Describes {@code failure} by its root cause and that cause's first frame outside the JDK. */
    public static ModelViolation fromRootCause(Throwable failure) {
        Throwable cause = ExceptionUtils.getRootCause(failure);
        List<StackTraceElement> frames = List.of(cause.getStackTrace());
        String location =
                frames.stream()
                        .filter(frame -> !frame.getClassName().startsWith("java"))
                        .map(frame -> frame.getFileName() + " " + frame.getMethodName())
                        .findFirst()
                        .orElse("");
        return new ModelViolation(
                cause.getClass().getSimpleName() + " in " + location,
                cause
                        + frames.stream()
                                .limit(12)
                                .map(frame -> "\n  at " + frame)
                                .collect(Collectors.joining()));
    }
}
