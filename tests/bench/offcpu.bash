# SPDX-License-Identifier: GPL-2.0-or-later
# What --off-cpu costs the MariaDB of mariadb.bash. Each round has a run with no
# recorder, one with a plain recorder and one with --off-cpu, in rotating order.

: "${OFFCPU_ROUNDS:=9}" "${OFFCPU_SECONDS:=2}"

row offcpu-throughput 'throughput lost to --off-cpu, %'
row offcpu-total 'the same, against no recorder, %'
row offcpu-cpu 'CPU time added per transaction, %'
row offcpu-cpu-total 'the same, against no recorder, %'

# offcpu_ms PID...: their CPU time so far, with that of our children that have ended.
offcpu_ms() {
	times >spent
	echo "$(cpu_ms "$@") + $(awk -F '[ms]' 'NR == 2 { print 60000 * ($1 + $3) + 1000 * ($2 + $4) }' spent)" >now
}

# offcpu_measure MODE: sets count[MODE] to the transactions, and ms[MODE] to the CPU
# time of the server, its clients and the recorder.
offcpu_measure() {
	local pids=("$MARIADB_PID") before
	if [[ $1 != none ]]; then
		mariadb_control --start --pid="$MARIADB_PID" "--$1" >>log 2>&1
		read -ra pids <<<"$MARIADB_PID $(<session/lock) $(pgrep -P "$(<session/lock)" || :)"
	fi
	mariadb_sysbench --threads=4 --events=300 run >>log
	# The binaries are read and copied once, which is no part of a steady load.
	[[ $1 == none ]] || mariadb_control --dump
	offcpu_ms "${pids[@]}"
	before=$(<now)
	mariadb_sysbench --threads=4 --time="$OFFCPU_SECONDS" run >load
	[[ $1 == none ]] || mariadb_control --dump
	offcpu_ms "${pids[@]}"
	ms[$1]="($(<now) - ($before))"
	count[$1]=$(awk '$1 == "transactions:" { print $2 }' load)
	[[ $1 == none ]] || mariadb_control --shutdown >>log 2>&1
}

# offcpu_compare MODE THROUGHPUT_ROW CPU_ROW
offcpu_compare() {
	result "$2" "100 * (1 - ${count[off-cpu]} / ${count[$1]})" 0
	result "$3" "100 * (${ms[off-cpu]} / ${count[off-cpu]} / (${ms[$1]} / ${count[$1]}) - 1)" 0
}

offcpu_run() (
	local round turn modes=(none no-off-cpu off-cpu)
	local -A count ms
	trap mariadb_end EXIT
	mariadb_create "$PWD/db"
	mariadb_start "$PWD/db"
	for ((round = 0; round < OFFCPU_ROUNDS; round++)); do
		for turn in 0 1 2; do offcpu_measure "${modes[(round + turn) % 3]}"; done
		offcpu_compare no-off-cpu offcpu-throughput offcpu-cpu
		offcpu_compare none offcpu-total offcpu-cpu-total
	done
	opreport --session-dir=session --format=folded event:OFF_CPU unit-mask:1 >folded 2>>log
	grep -q ';do_command' folded
)
