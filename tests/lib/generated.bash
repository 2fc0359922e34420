# SPDX-License-Identifier: GPL-2.0-or-later
# Checks of generated code that hold for every recorder. The answers come from
# the steps that tests/workloads/generate.c is given.

# generated_rows [SPECIFICATION]...: the rows of anonymous memory.
# shellcheck disable=SC2120
generated_rows() {
	report -l "$@" 2>report.err | grep -F 'anon (tgid:'
}

# assert_part NAME PERCENT TOLERANCE ROWS: NAME's share of the samples in ROWS.
assert_part() {
	assert_within "100 * $(samples "$1" "$4") / $(samples '' "$4")" "$2" "$3" \
		"part of $1" || fail "$4"
}

# assert_run THREAD NAME [PERCENT]: that run has NAME in so many of its samples, by
# default all, and no name in the rest. How many samples a second of CPU time brings
# varies too much in a guest for runs to be told by their shares.
assert_run() {
	local rows all named
	rows=$(generated_rows "comm:$1")
	all=$(samples '' "$rows") named=$(samples "$2" "$rows")
	assert_that "$all > 0 && 100 * $named >= ${3:-100} * $all &&
		$named + $(samples 'symbols)' "$rows") >= $all" "name of run $1" || fail "$rows"
}

# Removes the perf maps of the processes in the session.
remove_maps() {
	local names
	for names in "${SESSION-.}"/images/*.jit; do
		names=${names##*/}
		rm -f "/tmp/perf-${names%%-*}.map"
	done
}

check_jitdump_reuse_and_move() {
	record "$(workload generate)" dump name 0 first as a run 0 0.6 \
		name 0 second as b run 0 0.6 move 0 1 as c run 1 0.6 as d run 0 0.6
	rm jit-*.dump
	# Samples within 100 ms of a change at their address have no name.
	assert_run a first 25
	assert_run b second 25
	assert_run c second 25
	assert_run d 'symbols)'
	assert_equal "$(generated_rows | grep -c ' second$')" 1
}

# The container's /tmp, and with it the map, goes when the process does.
check_map_at_exit_in_container() {
	local user=()
	[[ $RECORDER != operf ]] || user=(--map-root-user)
	cp "$(workload generate)" .
	record unshare "${user[@]}" --mount --pid --fork sh -c \
		'mount -t tmpfs none /tmp && exec ./generate "$@"' sh \
		late name 0 one name 1 two as a run 0 0.6 as b run 1 0.6
	assert_run a one
	assert_run b two
}

check_exec_starts_anew() {
	record "$(workload generate)" name 0 before as a run 0 0.6 \
		exec name 1 after as b run 0 0.3 as c run 1 0.3
	assert_run a before 25
	assert_run b 'symbols)'
	assert_run c after 25
}
