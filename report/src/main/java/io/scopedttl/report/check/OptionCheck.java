// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import java.util.Optional;

/** A check of a configuration option or table option in a script. */
abstract class OptionCheck extends Check {
    OptionCheck(String code, Severity severity, int listingOrder) {
        super(code, severity, listingOrder);
    }

    abstract Optional<Finding> checkOption(OptionSetting option);
}
