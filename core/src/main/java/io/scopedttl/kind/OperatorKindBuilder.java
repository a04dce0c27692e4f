// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.kind;

import io.scopedttl.kind.OperatorKind.Trait;
import io.scopedttl.kind.OperatorKind.TtlLocation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects the properties of one {@link OperatorKind}, whose getters document them. */
final class OperatorKindBuilder {
    final OperatorCategory category;
    final List<String> nodeNames;
    final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    final List<StateDeclaration> states = new ArrayList<>();
    final Map<String, Optional<String>> handlerFields = new LinkedHashMap<>();
    TtlLocation ttlLocation = TtlLocation.STATE_ENTRY;
    @Nullable String expiryStrategyName;
    @Nullable String aggregateCallsField;

    private OperatorKindBuilder(OperatorCategory category, List<String> nodeNames) {
        this.category = category;
        this.nodeNames = nodeNames;
    }

    static OperatorKindBuilder describeNodes(OperatorCategory category, String... nodeNames) {
        return new OperatorKindBuilder(category, List.of(nodeNames));
    }

    /** Sets the location of the TTL. The default is {@link TtlLocation#STATE_ENTRY}. */
    OperatorKindBuilder withTtlLocation(TtlLocation ttlLocation) {
        this.ttlLocation = ttlLocation;
        return this;
    }

    /** Sets the runtime's strategy. A kind without one has {@link Trait#EXPIRED_BY_FLINK}. */
    OperatorKindBuilder withExpiryStrategy(String expiryStrategyName) {
        this.expiryStrategyName = expiryStrategyName;
        return this;
    }

    OperatorKindBuilder withTraits(Trait... addedTraits) {
        traits.addAll(List.of(addedTraits));
        return this;
    }

    OperatorKindBuilder withAggregateCallsField(String aggregateCallsField) {
        this.aggregateCallsField = aggregateCallsField;
        return this;
    }

    /** Adds a {@link StateDeclaration}. */
    OperatorKindBuilder withState(String classNamePattern, String stateName, String... typeFields) {
        states.add(new StateDeclaration(classNamePattern, stateName, typeFields));
        return this;
    }

    OperatorKindBuilder withHandlerField(String classNamePattern, String handlerField) {
        handlerFields.put(classNamePattern, Optional.of(handlerField));
        return this;
    }

    /** Excludes the matching classes from an earlier {@link #withHandlerField}. */
    OperatorKindBuilder withoutHandlerField(String classNamePattern) {
        handlerFields.put(classNamePattern, Optional.empty());
        return this;
    }
}
