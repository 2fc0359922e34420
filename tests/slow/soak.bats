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

# Runs ever-new copies of the program $1, and deletes each.
run_new_binaries() {
	local n
	for ((n = 0; ; n++)); do
		{ cat "$1" && printf '%32768d' "$n"; } >"new-$n"
		chmod +x "new-$n"
		"./new-$n" 10
		rm "new-$n"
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

# peak COLUMN THIRD: of the measures in that third of the run.
peak() {
	awk -v column="$1" -v third="$2" -v lines="$(wc -l <measures)" \
		'int(3 * (NR - 1) / lines) + 1 == third && $column > peak { peak = $column }
		END { print peak }' measures
}

@test "with ever-new binaries, threads and stacks, memory, descriptors and disk level off" {
	local limit_kib=$((${OP_SOAK_MIB:-32} << 10)) end=$((SECONDS + ${OP_SOAK_SECONDS:-900}))
	start_recorder --callgraph=32 --max-size=${limit_kib}K
	in_target bash -c "$(declare -f run_new_binaries); run_new_binaries $(workload novelty)"
	while ((SECONDS < end)); do
		sleep 1
		measure >>measures
	done
	end_jobs
	control --shutdown
	for third in 1 2 3; do
		note "peaks in third $third: $(peak 1 $third) KiB of memory, $(peak 2 $third) descriptors, $(peak 3 $third) KiB of disk"
	done
	assert_that "$(peak 1 3) <= 1.1 * $(peak 1 2) + 1024" memory
	assert_that "$(peak 2 3) <= $(peak 2 2) + 32" descriptors
	assert_that "$(peak 3 2) <= 1.1 * $limit_kib && $(peak 3 3) <= 1.1 * $limit_kib" disk

	read_session
	note "stored $stored, expired $expired"
	assert_that "$expired > 0 && $stored > $limit_kib / 8" 'the limit was reached, and history kept'
	# Every binary is gone, so only the copies can name its code.
	assert_that "$(share leaf "$(report -l)") > 75" 'named samples'
}
