// SPDX-License-Identifier: Apache-2.0
/**
 * Tests the hint syntax: every hint position in every statement type, the size limits, and custom
 * planner configurations.
 */
package io.scopedttl.dialect;
