// SPDX-License-Identifier: Apache-2.0
/** Reference models that define the valid output of each stateful operator under expiry. */
package io.scopedttl.model.reference;
