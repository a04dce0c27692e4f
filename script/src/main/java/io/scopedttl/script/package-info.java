// SPDX-License-Identifier: Apache-2.0
/**
 * Reads SQL scripts, substitutes variables, splits them into statements and executes those in a
 * table session. Also formats errors and redacts secrets.
 */
package io.scopedttl.script;
