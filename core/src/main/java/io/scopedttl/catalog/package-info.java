// SPDX-License-Identifier: Apache-2.0
/** Formats the names of catalog objects. */
package io.scopedttl.catalog;
