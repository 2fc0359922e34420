# SPDX-License-Identifier: GPL-2.0-or-later
# Checks of generated code that hold for every recorder. The answers come from
# the steps that tests/workloads/generate.c is given.

# generated_rows: the rows of anonymous memory.
generated_rows() {
	report -l 2>report.err | grep -F 'anon (tgid:'
}

# assert_part NAME PERCENT TOLERANCE ROWS: NAME's share of the samples in ROWS.
assert_part() {
	assert_within "100 * $(samples "$1" "$4") / $(samples '' "$4")" "$2" "$3" \
		"part of $1" || fail "$4"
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
	record "$(workload generate)" dump name 0 first run 0 0.6 \
		name 0 second run 0 0.6 move 0 1 run 1 0.6 run 0 0.6
	rm jit-*.dump
	local rows
	rows=$(generated_rows)
	# Samples within 100 ms of a change at their address have no name. One run
	# under another's name would move a share by 22 points.
	assert_part first 22 11 "$rows"
	assert_part second 48 11 "$rows"
	assert_part 'symbols)' 30 11 "$rows"
	assert_equal "$(grep -c ' second$' <<<"$rows")" 1
}

# The container's /tmp, and with it the map, goes when the process does.
check_map_at_exit_in_container() {
	local user=()
	[[ $RECORDER != operf ]] || user=(--map-root-user)
	cp "$(workload generate)" .
	record unshare "${user[@]}" --mount --pid --fork sh -c \
		'mount -t tmpfs none /tmp && exec ./generate "$@"' sh \
		late name 0 one name 1 three run 0 0.3 run 1 0.9
	local rows
	rows=$(generated_rows)
	assert_part one 25 12 "$rows"
	assert_part three 75 12 "$rows"
}

check_exec_starts_anew() {
	record "$(workload generate)" name 0 before run 0 0.6 \
		exec name 1 after run 0 0.3 run 1 0.3
	local rows
	rows=$(generated_rows)
	# A name that outlived the exec would move two shares by 25 points.
	assert_part before 50 12 "$rows"
	assert_part after 25 12 "$rows"
	assert_part 'symbols)' 25 12 "$rows"
}
