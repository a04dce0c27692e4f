// SPDX-License-Identifier: Apache-2.0
/**
 * Shared test utilities: MiniCluster jobs with a manual clock, in-memory tables, scenarios, table
 * environments and SQL scripts.
 */
package io.scopedttl.support;
