# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
# At most two guests, of any architecture, run on a machine at once.

# Descriptor 9 holds one of two locks until this script and its guest are gone.
take_slot() {
	mkdir -p /run/guest-run
	while :; do
		for slot in 1 2; do
			exec 9>"/run/guest-run/slot$slot"
			if flock -w 0.2 9; then return; fi
		done
	done
}
