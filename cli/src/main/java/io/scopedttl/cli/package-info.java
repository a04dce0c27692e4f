// SPDX-License-Identifier: Apache-2.0
/** Contains the entry points of the {@code scoped-ttl} command. */
package io.scopedttl.cli;
