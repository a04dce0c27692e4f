// SPDX-License-Identifier: Apache-2.0
/**
 * Generates seeded random queries, and checks their retentions, plans and suggested fixes without
 * running them.
 */
package io.scopedttl.generated;
