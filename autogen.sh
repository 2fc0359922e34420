#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Makes ./configure in a git checkout. A release archive has it already.
cd "$(dirname "$0")" && exec autoreconf --install
