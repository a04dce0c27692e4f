// SPDX-License-Identifier: Apache-2.0
/**
 * Tests the hint options {@code EVENT_TIME} and {@code REFRESH_ON_READ}, in plans and in running
 * jobs.
 */
package io.scopedttl.options;
