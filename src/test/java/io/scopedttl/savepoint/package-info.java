// SPDX-License-Identifier: Apache-2.0
/**
 * Tests restores from savepoints, and the compatibility of savepoints, plans and reports that
 * earlier formats stored.
 */
package io.scopedttl.savepoint;
