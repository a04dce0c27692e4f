// SPDX-License-Identifier: Apache-2.0
/** Formats retentions as SQL hints. The parser module does the reverse. */
package io.scopedttl.hint;
