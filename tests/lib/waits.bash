# SPDX-License-Identifier: GPL-2.0-or-later
# Checks of --off-cpu that every recorder (see recorder.bash) must pass, against the
# times that tests/workloads/waits.c measures itself. Load stacks.bash first.
: "${WAIT_SECONDS:=0.4}" "${SHORT_WAITS:=10000}" "${WAIT_PERCENT:=5}"
WAIT_VIEW=() # for opreport

# read_waits [SPECIFICATION]...: leaves folded stacks in `blocked` and `preempted`.
# shellcheck disable=SC2120
read_waits() {
	local mask kinds=([1]=blocked [2]=preempted)
	for mask in 1 2; do
		report --format=folded "${WAIT_VIEW[@]}" event:OFF_CPU unit-mask:$mask "$@" \
			>"${kinds[mask]}" 2>report.err ||
			assert_contains "$(<report.err)" 'no sample' || return
	done
}

# record_undisturbed COMMAND...: which records the workload, and reads its waits.
# If the whole machine stalls, the waits then in progress are rightly marked as having
# no stack. Such a run says nothing of the rest, so it is repeated. A new thread's
# first wait never has a stack.
record_undisturbed() {
	local short
	for _ in 1 2; do
		"$@"
		short=$(($(waited "^waits;$CUT" blocked preempted) -
			$(waited "^waits;$CUT.*;ret_from_fork" blocked preempted)))
		((short * 100 > $(waited '^waits;' blocked preempted))) || return 0
		note "$short us have no stack: recording again"
		[[ $RECORDER == operf ]] || control --reset
	done
	"$@"
}

# An emulator's recorder takes seconds over its first pass, and its CPU's ring fills.
start_waits_recorder() {
	if [[ -s $SESSION/lock ]]; then
		control --start
	else
		start_recorder --off-cpu "$@"
	fi
	control --dump
}

record_waits_once() {
	local program
	program=$(workload waits)
	if [[ $RECORDER == operf ]]; then
		# It takes privilege to see where a thread leaves its CPU.
		operf --session-dir="$SESSION" --off-cpu "$program" "$@" >job.out 2>operf.err ||
			fail "$(<operf.err)"
		read_ledger "$(<operf.err)"
	else
		start_waits_recorder "${STACK_OPTIONS[@]}"
		perform "$program" "$@"
		stop_recorder
	fi
	read_waits
}

# record_waits CASE NUMBER: of the workload, whose own times are left in job.out.
record_waits() {
	record_undisturbed record_waits_once "$@"
}

# waited PATTERN FILE...: the microseconds of the folded stacks that match.
waited() {
	{ grep -ahE -- "$1" "${@:2}" || :; } | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

longest_waits() {
	awk '/^waits;/ { print $NF, FILENAME, $0 }' blocked preempted | sort -rn | head -n 12 | cut -c -500
}

# assert_waited FUNCTION [KIND]: whole stacks give it the time that it measured, and
# most of that is of KIND, which is blocked by default.
assert_waited() {
	local own wall most all stack="^waits;($MAIN|$THREAD)(;$ANY)*;$1;repeat[; ]"
	read -r _ own wall < <(grep "^$1 " job.out)
	all=$(waited "$stack" blocked preempted)
	note "$1: recorded $all us of $own"
	most=$((own + own * WAIT_PERCENT / 100))
	# A thread's CPU clock starts at its wake-up, before an idle CPU has switched to it.
	[[ ${2-} == preempted ]] || most=$((most > wall ? most : wall))
	{
		assert_that "$all >= $own - $own * $WAIT_PERCENT / 100 && $all <= $most" "time in $1" &&
			assert_that "$(waited "$stack" "${2:-blocked}") > $all / 2" "${2:-blocked} in $1"
	} || fail "$(longest_waits)"
}

check_waits_sleep() {
	record_waits sleep "$WAIT_SECONDS"
	assert_waited sleeper
	assert_waited napper
}

check_waits_mutex() {
	record_waits mutex "$WAIT_SECONDS"
	assert_waited locker
	assert_waited holder
}

check_waits_cpu() {
	record_waits cpu "$WAIT_SECONDS"
	assert_waited first_rival preempted
	assert_waited second_rival preempted
}

# check_waits_mix short-long|long-short|short+long: in one thread, or the last in two.
check_waits_mix() {
	record_waits "$1" "$SHORT_WAITS"
	assert_waited short_waits
	assert_waited long_wait
}

check_waits_quiet_beside_busy() {
	record_waits short+nap "$SHORT_WAITS"
	assert_waited short_waits
	assert_waited quiet_waits
}

# A thread that is not the first execs, and so takes the first one's number.
check_waits_exec() {
	record_waits exec "$WAIT_SECONDS"
	assert_waited sleeper
	assert_waited napper
}
