// SPDX-License-Identifier: Apache-2.0
/** Renders a report and retention recommendations as a self-contained HTML page. */
package io.scopedttl.cli.html;
