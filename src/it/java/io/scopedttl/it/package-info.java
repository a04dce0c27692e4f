// SPDX-License-Identifier: Apache-2.0
/**
 * Integration tests that run the jar, the command and the release archive in real processes on
 * loopback.
 */
package io.scopedttl.it;
