// SPDX-License-Identifier: Apache-2.0
/**
 * Tests state expiry, keep-alives and cleanup in running jobs, and the settings that the planner
 * passes to the runtime.
 */
package io.scopedttl.expiry;
