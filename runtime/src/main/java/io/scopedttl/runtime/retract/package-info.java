// SPDX-License-Identifier: Apache-2.0
/** The operator of RETRACT_ON_EXPIRY, which retracts each row of its input after the retention. */
package io.scopedttl.runtime.retract;
