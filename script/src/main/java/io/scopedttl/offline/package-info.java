// SPDX-License-Identifier: Apache-2.0
/**
 * Plans scripts without starting jobs or opening catalogs, with stubs for unavailable connectors,
 * and collects the findings.
 */
package io.scopedttl.offline;
