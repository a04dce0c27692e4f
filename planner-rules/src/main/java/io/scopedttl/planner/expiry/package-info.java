// SPDX-License-Identifier: Apache-2.0
/**
 * Computes the expiry, keep-alive and event-time settings of exec nodes, and wraps their operator
 * factories with the runtime.
 */
package io.scopedttl.planner.expiry;
