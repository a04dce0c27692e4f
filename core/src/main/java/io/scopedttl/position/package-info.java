// SPDX-License-Identifier: Apache-2.0
/** Positions in a user's SQL text. */
package io.scopedttl.position;
