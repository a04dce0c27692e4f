// SPDX-License-Identifier: Apache-2.0
/**
 * Generates pairs of job versions, and compares the predicted restore compatibility with real
 * restores.
 */
package io.scopedttl.restore;
