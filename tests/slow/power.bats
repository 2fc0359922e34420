#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Power cuts: the guest resets at once, and loses all that is not on its disk.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/recorder
load ../lib/history

top=$(realpath "$OP_TOP") build=$OP_BUILD

# In the guest. "found" is the disk as the last cut left it.
boot() {
	set -e
	# Else the journal would save, every 5 seconds, what the daemon had not.
	mount -m -t ext4 -o commit=600 /dev/vda /run/disk
	[[ ! -e /run/disk/session/lock ]] || tar -C /run/disk -cf found.tar session/samples session/images
	[[ $1 == cut ]] || return 0

	mkdir -p /run/disk/session
	[[ -e found.tar ]] || {
		env -C /run/disk/session "$2" 400000 120 2500
		sync
	}
	control() { opcontrol --config=/dev/null --session-dir=/run/disk/session "$@"; }
	control --start --callgraph=8
	dd if=/dev/urandom of=/dev/null &
	: >dumped
	dump_until_death &
	until (($(wc -l <dumped) >= 2)); do sleep 0.1; done
	sleep "0.$RANDOM"
	: >was-cut
	echo b >/proc/sysrq-trigger
}

# run_boot cut|look
run_boot() {
	local here=$PWD
	rm -f was-cut
	(cd / && in_guest 6.1 -d "$here" -b "$here/disk" -- bash -c \
		"$(declare -f boot dump_until_death); cd ${here@Q}; boot $1 ${build@Q}/tests/cli/aged-session") \
		>boot.out 2>&1 3>&- || [[ -e was-cut ]] || fail "$(<boot.out)"
}

@test "after a power cut on ext4 the session has all that was dumped, and the daemon starts" {
	source "$top/tests/lib/build.bash"
	build_for_guest 6.1
	use_recorder module
	truncate -s 256M disk
	mkfs.ext4 -q disk
	run_boot cut
	for next in cut cut look; do
		promised=$(tail -n 1 dumped)
		run_boot "$next"
		rm -rf session
		tar -xf found.tar
		read_session
		assert_equal "$aged" 300000
		assert_that "$stored >= $promised && $promised > $aged" 'what was dumped'
		assert_contains "$(report -l 2>&1)" chacha
		note "dumped $promised, found $stored"
	done
}
