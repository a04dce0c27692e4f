// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.kind;

import java.util.List;

/** Declares a state that a Flink operator registers, and the fields that contain its types. */
public final class StateDeclaration {
    private final String classNamePattern;
    private final String stateName;
    private final List<String> typeFields;

    /**
     * Declares the state {@code stateName}. If several declarations of one state match an operator,
     * the last applies.
     *
     * @param classNamePattern a substring of the name of the operator's class or a superclass;
     *     {@code $} anchors the end
     * @param stateName a key of stored reports, which therefore must not change
     * @param typeFields the operator's fields; {@code true} and {@code false} are literals
     */
    public StateDeclaration(String classNamePattern, String stateName, String... typeFields) {
        this.classNamePattern = classNamePattern;
        this.stateName = stateName;
        this.typeFields = List.of(typeFields);
    }

    public String getClassNamePattern() {
        return classNamePattern;
    }

    public String getStateName() {
        return stateName;
    }

    public List<String> getTypeFields() {
        return typeFields;
    }
}
