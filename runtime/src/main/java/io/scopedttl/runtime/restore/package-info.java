// SPDX-License-Identifier: Apache-2.0
/** Migrates restored state to the retentions and the time domain that now apply. */
package io.scopedttl.runtime.restore;
