#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The classic workflow, as typed, on MariaDB under load, with perf as witness.
load ../lib/guest
load ../lib/mariadb

setup_file() {
	cp -r "$OP_MARIADB" /var/lib/mariadb
	mariadb_start /var/lib/mariadb
	export MARIADB_DIR MARIADB_PID
}

teardown_file() {
	kill -KILL "$MARIADB_PID"
	rm -r /var/lib/mariadb
}

teardown() {
	opcontrol --deinit
	rm -rf /root/.oprofile /var/lib/oprofile
	end_guest_test
}

# perf is enabled only after --start, whose reading of the kernel's symbols is not in
# our profile. The rates are all but equal: a stalled emulator gives each profiler
# one sample, whatever its rate.
record_beside_perf() {
	export -f mariadb_sysbench
	mkfifo control ack
	perf record -o perf.data -a -e cpu-clock -F 997 -B -N --no-bpf-event \
		--delay=-1 --control=fifo:control,ack -- bash -ec '
		opcontrol --start
		echo enable >control
		read -r _ <ack
		mariadb_sysbench --threads=4 --time=0 --events=150 run
		opcontrol --dump
		opcontrol --stop' 3>&-
}

# Prints "PERCENT IMAGE" in opreport's names.
perf_shares() {
	perf report -i perf.data --stdio --quiet --sort=dso | tr -d % |
		sed 's/\[kernel.kallsyms\]/no-vmlinux/'
}

assert_shares_match_perf() {
	local ours percent image compared=' '
	ours=$(opreport --merge=all)
	while read -r percent image && [[ -n $image ]]; do
		((${percent%.*} >= 2)) || continue
		note "$image: $(share "$image" "$ours")%, perf $percent%"
		assert_share "$image" "$percent" 5 "$ours"
		compared+="$image "
	done <<<"$(perf_shares)"
	assert_contains "$compared" ' mariadbd '
	assert_contains "$compared" ' no-vmlinux '
}

# assert_row REPORT IMAGE SYMBOL, both as regular expressions.
assert_row() {
	grep -Eq "^[0-9].* [^ ]*$2 +$3" <<<"$1" || fail "no $3 in $2" "${1:0:4000}"
}

# check_workflow [SETTING]...
check_workflow() {
	local rows
	enter_scratch
	opcontrol --init
	opcontrol --setup --separate=lib,kernel,thread --no-vmlinux "$@"
	opcontrol --start-daemon 3>&-
	assert_contains "$(ps -e)" oprofiled
	record_beside_perf
	MODULE_TAKEN=$(module_count sample_received)
	assert_shares_match_perf

	rows=$(opreport --demangle=smart --symbols --long-filenames --merge tgid "$(which mysqld)")
	assert_row "$rows" /usr/sbin/mariadbd 'dispatch_command\('
	assert_row "$rows" /libc.so.6 '(malloc|free|pthread_mutex_lock)$'
	assert_row "$rows" no-vmlinux '(do_syscall_64|finish_task_switch)'

	opcontrol --stop
	opcontrol --save=take_1
	opcontrol --deinit
	opcontrol --reset
	[[ ! -e /sys/module/oprofile ]]
	refute_contains "$(ps -e)" oprofiled
	run ! opreport
	assert_contains "$(opreport --merge=all session:take_1)" mariadbd
}

@test "module: the workflow names MariaDB's functions, in perf's proportions" {
	check_workflow
	assert_that "$MODULE_TAKEN > 0" "the module's samples"
}

# bats test_tags=on:6_12
@test "perf: the workflow names MariaDB's functions, in perf's proportions" {
	modprobe -r oprofile # and with it the counts of other tests
	check_workflow --collector=perf
	assert_equal "$MODULE_TAKEN" 0
}
