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

# waited_in FUNCTION FILE...: on whole stacks, and in the part that it measured.
# Printing the result may wait too, for a page of the C library.
waited_in() {
	waited "^waits;($MAIN|$THREAD)(;$ANY)*;$1;repeat;(doze|lock|spin)[; ]" "${@:2}"
}

# assert_time FUNCTION KIND LEAST MOST: it has that time, and most of it is of KIND.
assert_time() {
	local all
	all=$(waited_in "$1" blocked preempted)
	note "$1: recorded $all us, of $3 to $4"
	{
		assert_that "$all >= $3 && $all <= $4" "time in $1" &&
			assert_that "$(waited_in "$1" "$2") > $all / 2" "$2 in $1"
	} || fail "$(longest_waits)"
}

# assert_waited FUNCTION: it was blocked for the time that it measured. A thread's CPU
# clock starts at its wake-up, before an idle CPU has switched to it. In an emulator
# that hides a tenth of a short wait, so only the time in all is an upper bound.
assert_waited() {
	local own wall slack
	read -r _ own wall _ < <(grep "^$1 " job.out)
	slack=$((own * WAIT_PERCENT / 100))
	assert_time "$1" blocked $((own - slack)) $((own + slack > wall ? own + slack : wall))
}

# A thread's CPU clock stops when another is woken to take its place, and an emulator
# may take 100 ms from then to the switch. So each rival's own figure is rough, and
# errs upwards. But while both want the one CPU, one of them surely waits.
assert_rivals_waited() {
	local name own wall began from=0 to=$((1 << 62)) most=0 both
	while read -r name own wall began; do
		assert_time "$name" preempted $((own * 6 / 10)) $((own * 14 / 10)) || return
		from=$((began > from ? began : from)) to=$((began + wall < to ? began + wall : to))
		most=$((most + own))
	done < <(grep '_rival ' job.out)
	both=$(waited_in '(first|second)_rival' blocked preempted)
	note "both rivals: recorded $both us, of $((to - from)) to $most"
	assert_that "$both >= ($to - $from) * (1 - $WAIT_PERCENT / 100) &&
		$both <= $most * (1 + $WAIT_PERCENT / 100)" 'time in both' || fail "$(longest_waits)"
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
	assert_rivals_waited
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
