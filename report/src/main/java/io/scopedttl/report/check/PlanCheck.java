// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.Operator;
import java.util.List;

/**
 * A check that is a function of a planned job. A subclass overrides the methods for the elements
 * that it inspects, and {@link CheckRunner} calls them.
 */
abstract class PlanCheck extends Check {
    PlanCheck(String code, Severity severity, int listingOrder) {
        super(code, severity, listingOrder);
    }

    /** Returns the sort key among the findings of different checks for the same element. */
    int getRunOrder() {
        return getListingOrder();
    }

    /** Checks the input with index {@code input}, for which {@code consumer} has state. */
    List<Finding> checkInput(CheckContext context, Operator consumer, int input) {
        return List.of();
    }

    List<Finding> checkFragment(CheckContext context, Fragment fragment) {
        return List.of();
    }

    /** Checks an operator that has state with a retention, and is not a partial aggregate. */
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        return List.of();
    }
}
