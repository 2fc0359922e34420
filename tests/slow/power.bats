#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Power cuts: the guest resets at once, and loses all that is not on its disk.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/recorder
load ../lib/history

top=$(realpath "$OP_TOP") build=$OP_BUILD

# In the guest. found.tar is the disk as the last cut left it. The daemon dies at
# call $2 of the phase $1, and the power goes before anything more is written.
boot() {
	set -e
	SESSION=/run/disk/session
	control() { opcontrol --config=/dev/null --session-dir="$SESSION" "$@"; }
	# Else the journal would save, every 5 seconds, what the daemon had not.
	mount -m -t ext4 -o commit=600 /dev/vda /run/disk
	[[ ! -e $SESSION ]] || tar -C /run/disk -cf found.tar session/samples session/images
	dd if=/dev/urandom of=/dev/null &
	if [[ $1 == none ]]; then
		control --start
		control --shutdown
		return
	fi

	mkdir -p "$SESSION"
	env -C "$SESSION" "$AGED_SESSION" "$3" 180 50
	sync
	start_doomed "$1" "$2" both --callgraph=8
	if [[ $1 == flush ]]; then
		mv death later
		dump_until_death 3 || mv later death
	fi
	dump_until_death 100
	: >was-cut
	echo b >/proc/sysrq-trigger
}

# run_boot PHASE CALL AGE
run_boot() {
	local here=$PWD
	rm -f was-cut
	(cd / && in_guest 6.1 -d "$here" -b "$here/disk" -- env AGED="$AGED" \
		AGED_SESSION="$build/tests/cli/aged-session" FATAL_LIBRARY="$here/fatal-call" \
		bash -c "$(declare -f boot dump_until_death start_doomed fail); cd ${here@Q}; boot $*") \
		>boot.out 2>&1 3>&- || [[ -e was-cut ]] || fail "$(<boot.out)"
}

@test "after a power cut on ext4 the session has all that was dumped, and the daemon starts" {
	source "$top/tests/lib/build.bash"
	build_for_guest 6.1
	use_recorder module
	cp "$(workload fatal-call)" .
	truncate -s 256M disk
	mkfs.ext4 -q disk
	: >dumped
	AGED=0 days=10
	for next in "flush $((RANDOM % 60))" "merge $((RANDOM % 150))" "publish $((RANDOM % 15))" none; do
		had=$AGED AGED=$((AGED + 180 * 50))
		run_boot "$next" $((days-- * DAY))
		if ((had)); then
			rm -rf session
			tar -xf found.tar
			read_session
			note "cut at $cut: dumped $promised, found $((stored - had))"
			assert_equal "$aged" "$had"
			assert_that "$stored - $had >= $promised && $promised > 0" 'what was dumped'
			echo $((stored - had)) >>dumped
			assert_contains "$(report -l 2>&1)" chacha
		fi
		[[ $next != none ]] || break
		cut=$(<death) promised=$(sort -n dumped | tail -n 1)
		assert_contains "$cut" "${next% *}"
	done
}
