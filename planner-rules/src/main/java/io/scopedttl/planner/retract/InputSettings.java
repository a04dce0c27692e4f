// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import io.scopedttl.planner.scope.Scope;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.flink.table.planner.hint.StateTtlHint;
import org.jspecify.annotations.Nullable;

/** What the enclosing hints say about the inputs below a node. Instances are immutable. */
final class InputSettings {
    /** The settings outside every scope with RETRACT_ON_EXPIRY. */
    static final InputSettings NONE =
            new InputSettings(null, Retention.NEVER, Source.SCOPE, List.of());

    /** The source of {@link #retention}. */
    private enum Source {
        SCOPE,

        /** The scope, below a join. A table-ttl setting replaces it. */
        SCOPE_OF_JOIN,

        /** The keyed form or a table-ttl setting. */
        KEYED_FORM
    }

    /** The innermost scope, or null if that lacks RETRACT_ON_EXPIRY. */
    final @Nullable Scope scope;

    final Retention retention;
    private final Source source;

    /** The keyed forms of the enclosing blocks, outermost first. */
    private final List<KeyedForm> keyedForms;

    private InputSettings(
            @Nullable Scope scope, Retention retention, Source source, List<KeyedForm> keyedForms) {
        this.scope = scope;
        this.retention = retention;
        this.source = source;
        this.keyedForms = keyedForms;
    }

    InputSettings enterScope(Scope inner) {
        return new InputSettings(
                inner.isRetracting() ? inner : null,
                inner.isRetracting() ? inner.getRetention() : Retention.NEVER,
                Source.SCOPE,
                keyedForms);
    }

    InputSettings enterJoin() {
        return scope != null && source == Source.SCOPE
                ? new InputSettings(scope, retention, Source.SCOPE_OF_JOIN, keyedForms)
                : this;
    }

    InputSettings withSetting(@Nullable Scope setting) {
        return setting != null && source == Source.SCOPE_OF_JOIN
                ? withKeyedRetention(setting.getRetention())
                : this;
    }

    InputSettings exemptFromExpiry() {
        return withKeyedRetention(Retention.NEVER);
    }

    private InputSettings withKeyedRetention(Retention keyed) {
        return scope == null
                ? this
                : new InputSettings(
                        scope,
                        Retention.of(keyed.getTtl()).withOptions(scope.getRetention().getOptions()),
                        Source.KEYED_FORM,
                        keyedForms);
    }

    InputSettings withKeyedForm(KeyedForm form) {
        List<KeyedForm> forms = new ArrayList<>(keyedForms);
        forms.add(form);
        return new InputSettings(scope, retention, source, forms);
    }

    /** Returns the settings of {@code rel}, which differ if a keyed form names it. */
    InputSettings applyKeyedForms(RelNode rel) {
        InputSettings result = this;
        for (KeyedForm form : keyedForms) {
            result = form.findRetention(rel).map(this::withKeyedRetention).orElse(result);
        }
        return result;
    }

    /**
     * Returns true if {@code hint} is a keyed form of the scope. Flink also copies it to the nodes
     * of inner scopes.
     */
    boolean isKeyedHintResolved(RelHint hint) {
        return StateTtlHint.isStateTtlHint(hint.hintName)
                && (scope != null
                        || (!hint.inheritPath.isEmpty()
                                && keyedForms.stream().anyMatch(form -> form.hasNamesOf(hint))));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof InputSettings && toKey().equals(((InputSettings) other).toKey());
    }

    @Override
    public int hashCode() {
        return toKey().hashCode();
    }

    private List<Object> toKey() {
        return List.of(Optional.ofNullable(scope), retention, source, keyedForms);
    }
}
