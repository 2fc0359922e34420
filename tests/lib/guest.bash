# SPDX-License-Identifier: GPL-2.0-or-later
# What the suites in tests/guest/ load. They load modules, take CPUs offline and
# record the whole system, so they refuse to run anywhere but in a guest.
[[ $HOSTNAME == guest && -d /run/job ]] || {
	echo 'this suite is for a throw-away guest: use tests/run guest' >&2
	exit 1
}
# shellcheck source=common.bash
source "${BASH_SOURCE[0]%/*}/common.bash"
# shellcheck source=recorder.bash
source "${BASH_SOURCE[0]%/*}/recorder.bash"
# shellcheck source=known.bash
source "${BASH_SOURCE[0]%/*}/known.bash"

# Since the last call, the module has logged nothing, and the kernel has warned of
# nothing but that emulation is slow and that the module is not Debian's.
assert_quiet_kernel() {
	! dmesg --read-clear --decode | grep -E '^[a-z ]+:(emerg|alert|crit|err|warn) *:|oprofile:' |
		grep -Ev -e 'taint(s|ing) kernel|interrupt took|NMI handler .* took too long' \
			-e 'clocksource|TSC found unstable|hogged CPU|sched: .*(replenish lagged|throttling)' ||
		fail 'the kernel logged the above'
}

# Copying the kernel's symbols takes an emulator seconds, so the first test leaves
# them here for the others' session directories.
SEED=/run/seed

# use_collector module|perf: use_recorder, with those symbols.
use_collector() {
	use_recorder "$1"
	[[ ! -d $SEED ]] || cp -r "$SEED" "$SESSION"
}

keep_seed() {
	[[ ! -d $SEED && ${RECORDER-} == module && -d $SESSION/images ]] || return 0
	mkdir -p "$SEED/images"
	find "$SESSION/images" -name '*.symbols' -exec cp -t "$SEED/images" {} +
}

# The teardown of a guest's test: leaves no daemon, and no warning unseen.
end_guest_test() {
	end_recorder
	keep_seed
	assert_quiet_kernel
}

# module_count NAME: one of the module's counters, summed over the CPUs.
module_count() {
	local file count sum=0
	for file in /dev/oprofile/stats/cpu*/"$1"; do
		read -r count <"$file" || return
		sum=$((sum + count))
	done
	echo "$sum"
}

# set_cpu1 0|1: offline or online.
set_cpu1() {
	echo "$1" >/sys/devices/system/cpu/cpu1/online
}
