// SPDX-License-Identifier: Apache-2.0
/** Defines the subcommands run, explain, check, diff and advise, and their options. */
package io.scopedttl.cli.command;
