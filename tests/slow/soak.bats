#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The daemon over a long time. OP_SOAK_SECONDS and OP_SOAK_MIB say how long, and on
# how much disk.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/recorder
load ../lib/history

setup() {
	use_recorder pid
}

teardown() {
	end_jobs
	end_recorder
}

# Runs ever-new copies of the program $1, and deletes each. Memory follows their rate,
# so that is fixed, and low enough to hold on a loaded machine.
run_new_binaries() {
	local n
	for ((n = 0; ; n++)); do
		sleep 0.4 &
		{ cat "$1" && printf '%32768d' "$n"; } >"new-$n"
		chmod +x "new-$n"
		"./new-$n" 10
		rm "new-$n"
		wait
	done
}

# Prints the KiB of memory and the descriptors of both processes, and KiB of disk.
measure() {
	local pid memory=0 descriptors=()
	for pid in "$(<"$SESSION/lock")" "$(worker_pid)"; do
		memory=$((memory + $(awk '/^RssAnon/ { print $2 }' "/proc/$pid/status")))
		descriptors+=("/proc/$pid"/fd/*)
	done
	echo "$memory ${#descriptors[@]} $(kib_used)"
}

# sorted COLUMN FIRST [LAST]: the measures in those sixths of the run.
sorted() {
	awk -v column="$1" -v first="$2" -v last="${3:-$2}" -v lines="$(wc -l <measures)" \
		'{ sixth = int(6 * (NR - 1) / lines) + 1 }
		sixth >= first && sixth <= last { print $column }' measures | sort -n
}

peak() {
	sorted "$@" | tail -n 1
}

# Growth shows in this. A peak tells only how far the daemon once fell behind.
median() {
	sorted "$@" | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

figure() {
	echo "$(median "$@") (peak $(peak "$@"))"
}

@test "with ever-new binaries, threads and stacks, memory, descriptors and disk level off" {
	local limit_kib=$((${OP_SOAK_MIB:-32} << 10)) end=$((SECONDS + ${OP_SOAK_SECONDS:-420}))
	start_recorder --callgraph=32 --max-size=${limit_kib}K
	in_target bash -c "$(declare -f run_new_binaries); run_new_binaries $(workload novelty)"
	while ((SECONDS < end)); do
		sleep 1
		measure >>measures
	done
	end_jobs
	control --shutdown
	for sixth in {1..6}; do
		note "sixth $sixth: $(figure 1 "$sixth") KiB of memory, $(figure 2 "$sixth") descriptors, $(figure 3 "$sixth") KiB of disk"
	done
	assert_that "$(median 1 5 6) <= $(median 1 3 4) + 512" memory
	assert_that "$(median 2 5 6) <= $(median 2 3 4) + 4" descriptors
	assert_that "$(peak 1 1 6) <= 64 * 1024 && $(peak 2 1 6) <= 512" peaks
	assert_that "$(peak 3 1 6) <= 1.1 * $limit_kib" disk
	refute_contains "$(cat "$SESSION"/samples/oprofiled.log*)" 'is left to the samples'

	read_session
	note "stored $stored, expired $expired"
	assert_that "$expired > 0 && $stored > $limit_kib / 8" 'the limit was reached, and history kept'
	# Every binary is gone, so only the copies can name its code.
	local named
	named=$(share leaf "$(report -l)")
	note "$named% of the samples are named leaf"
	assert_that "$named > 75" 'named samples'
}
