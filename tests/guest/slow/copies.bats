#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The module does not tell when a program ends, yet its copy must be able to go.
load ../../lib/guest

teardown() {
	[[ -z ${IDLE-} ]] || kill -KILL "$IDLE"
	end_guest_test
}

# The copies of the programs that new_program makes; no other is so large.
copies() {
	find "$SESSION/images" -type f -size +4M ! -name '*.symbols' | wc -l
}

new_program() {
	{ cat "$(workload novelty)" && head -c 4M /dev/zero && echo "$1"; } >"$1"
	chmod +x "$1"
}

await_copies() {
	local end=$((SECONDS + 150))
	while (($(copies) != $1 && SECONDS < end)); do
		sleep 3
		control "$2"
	done
	assert_equal "$(copies)" "$1"
}

@test "ended programs give up their copies, and get new ones if they run again" {
	use_collector module
	start_recorder --max-size=64M
	for name in ended-{1,2,3}; do
		new_program "$name"
		"./$name" 20
	done
	rm ended-{1,2}
	new_program idle
	./idle 1000000 3>&- &
	IDLE=$!
	await_copies 4 --dump
	kill -STOP "$IDLE"
	rm idle
	# The table of threads holds a program whose process lives.
	await_copies 1 --reset

	# The module hands a forgotten file over again.
	./ended-3 20
	rm ended-3
	control --dump
	await_copies 2 --dump
	run -0 opreport --session-dir="$SESSION" --exclude-dependent -l "$PWD/ended-3"
	refute_contains "$output" 'no symbols'
}
