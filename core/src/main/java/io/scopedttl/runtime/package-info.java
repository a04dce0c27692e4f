// SPDX-License-Identifier: Apache-2.0
/**
 * Retentions, their epochs, and the configuration options, which the planner and the runtime share.
 */
package io.scopedttl.runtime;
