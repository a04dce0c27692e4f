// SPDX-License-Identifier: Apache-2.0
/**
 * Tests the key sample, the loss metrics, and the retention recommendations that are derived from
 * them.
 */
package io.scopedttl.tuning;
