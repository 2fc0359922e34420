# SPDX-License-Identifier: GPL-2.0-or-later
# What the suites in tests/arm64/ load. Their guest has bash and busybox, one CPU,
# and `loop`; tests/arm64/boot says why its counts are known.
[[ $HOSTNAME == arm64-guest ]] || {
	echo 'this suite is for a throw-away guest: use tests/run arm64' >&2
	exit 1
}
# shellcheck source=common.bash
source "${BASH_SOURCE[0]%/*}/common.bash"
# shellcheck source=recorder.bash
source "${BASH_SOURCE[0]%/*}/recorder.bash"

# Busybox cannot change user as setpriv does.
AS_USER=(env)
export CYCLES_PER_INSTRUCTION=16

# end_arm64_test: leaves no daemon and no module, and the kernel has logged nothing.
end_arm64_test() {
	[[ ${RECORDER-operf} == operf ]] || control --deinit
	! dmesg -c | grep -Ev 'taint(s|ing) kernel' || fail 'the kernel logged the above'
}

# record_with OPTION... -- COMMAND...: as record, with options for the recorder.
record_with() {
	local options=()
	while [[ $1 != -- ]]; do options+=("$1") && shift; done
	shift
	if [[ $RECORDER == operf ]]; then
		record "${options[@]}" "$@"
	else
		start_recorder "${options[@]}"
		perform "$@"
		stop_recorder
	fi
}

# assert_loop COLUMN EXPECTED REPORT: in that column of counts, loop's two functions
# have EXPECTED samples within 2%, and share them 75 to 25 within 2 points.
assert_loop() {
	local major minor
	major=$(column_sum "$1" major "$3") minor=$(column_sum "$1" minor "$3")
	note "$RECORDER: $major + $minor samples, of $2 expected"
	assert_within $((major + minor)) "$2" "$2 * 0.02" samples || fail "$3"
	assert_within "100 * $major / ($major + $minor)" 75 2 'share of major' || fail "$3"
}

# assert_kernel_named: records reading /dev/zero, which is the kernel clearing memory.
assert_kernel_named() {
	local text
	record_with "$@" -- dd if=/dev/zero of=/dev/null bs=1M count=100
	text=$(report -l)
	assert_that "$(samples __arch_clear_user "$text") >= 100" || fail "$text"
}
