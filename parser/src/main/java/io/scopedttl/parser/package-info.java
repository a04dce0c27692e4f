// SPDX-License-Identifier: Apache-2.0
/**
 * Parses STATE_TTL hints and blanks them in the SQL text, so that Flink's parser reads plain SQL at
 * unchanged positions.
 */
package io.scopedttl.parser;
