// SPDX-License-Identifier: Apache-2.0
/**
 * One {@link io.scopedttl.report.Check} for each type of finding, and the analyses that they share.
 */
package io.scopedttl.report.check;
