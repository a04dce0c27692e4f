// SPDX-License-Identifier: Apache-2.0
/** Tests hinted jobs across checkpoints, savepoints, failovers, cancels and rescales. */
package io.scopedttl.recovery;
