# SPDX-License-Identifier: GPL-2.0-or-later
# Both profilers watch one MariaDB under sysbench, at the same time and rate.
# shellcheck source=../lib/mariadb.bash
source "${BASH_SOURCE[0]%/*}/../lib/mariadb.bash"

: "${MARIADB_HZ:=4000}" "${MARIADB_SAMPLES:=100000}"

row mariadb-samples 'samples stored'
row mariadb-size 'bytes stored per sample'
row mariadb-cpu "recorder's CPU time, ms"
row mariadb-memory "recorder's memory beside rings, MB"
row mariadb-report 'report by function, ms'
row mariadb-assembly 'assembly of one function, ms'

mariadb_control() {
	opcontrol --config="$PWD/daemonrc" --session-dir="$PWD/session" "$@"
}

mariadb_stored() {
	mariadb_control --status | sed -n 's/^Samples: .*stored \([0-9]*\).*/\1/p' | grep .
}

mariadb_end() {
	if [[ -n ${perf-} ]] && kill "$perf"; then wait "$perf" || :; fi
	mariadb_control --shutdown >>log 2>&1 || :
	mariadb_stop
}

# mariadb_start_recorders [OUR_OPTION PERF_OPTION]: sets $perf and $ours to their pids,
# and $start_ms to the CPU time that each took to start.
mariadb_start_recorders() {
	mkfifo perf.control perf.ack
	perf --buildid-dir "$PWD/perf.images" record -q -o perf.data -e cpu-clock -F "$MARIADB_HZ" \
		-p "$MARIADB_PID" "${@:2}" --control=fifo:perf.control,perf.ack &
	perf=$!
	timeout 60 sh -c 'echo ping >perf.control && read -r _ <perf.ack'
	mariadb_control --start --pid="$MARIADB_PID" --frequency="$MARIADB_HZ" "${@:1:1}" >>log
	read -ra ours <<<"$(<session/lock) $(pgrep -P "$(<session/lock)" || :)"
	# shellcheck disable=SC2034
	start_ms=("$(cpu_ms "${ours[@]}")" "$(cpu_ms "$perf")")
}

# For a subshell, whose end stops all that it started. The recorders stay till then.
# shellcheck disable=SC2120
mariadb_record() {
	local count=0
	trap mariadb_end EXIT
	mariadb_create "$PWD/db"
	mariadb_start "$PWD/db"
	mariadb_start_recorders "$@"
	while ((count < MARIADB_SAMPLES)); do
		mariadb_sysbench --threads=4 --time=2 run >>log
		count=$(mariadb_stored)
	done
	mariadb_control --stop >>log
	mariadb_stored >stored
}

mariadb_perf_count() {
	perf report -i perf.data --stats | awk '/SAMPLE events/ && !seen++ { print $3 }'
}

# The server's hottest function that has a name, which both must list.
mariadb_assembly() {
	local name our_command perf_command our_time perf_time
	name=$(opreport --session-dir=session --symbols --demangle=none --exclude-dependent |
		awk '/^ *[0-9]+ +[0-9]/ && !/no symbols|func@0x/ && !seen++ { print $NF }')
	our_command=(opannotate --session-dir=session --assembly --include-symbols="$name")
	perf_command=(perf --buildid-dir "$PWD/perf.images" annotate -i perf.data --stdio
		--no-demangle --symbol="$name")
	"${our_command[@]}" >our.listing 2>>log
	"${perf_command[@]}" >perf.listing 2>>log
	grep -qF "<$name" our.listing
	grep -qF "<$name" perf.listing
	our_time=$(seconds "${our_command[@]}")
	perf_time=$(seconds "${perf_command[@]}")
	result mariadb-assembly "1000 * $our_time" "1000 * $perf_time"
}

mariadb_run() {
	local our_count perf_count our_time perf_time
	(
		mariadb_record
		result mariadb-cpu "$(cpu_ms "${ours[@]}")" "$(cpu_ms "$perf")"
		result mariadb-memory "$(resident_mb "${ours[@]}")" "$(resident_mb "$perf")"
	)
	our_count=$(<stored)
	perf_count=$(mariadb_perf_count)
	result mariadb-samples "$our_count" "$perf_count"
	result mariadb-size "$(bytes session/samples/current) / $our_count" \
		"$(bytes perf.data) / $perf_count"

	# The first round warms the page cache.
	for _ in 1 2; do
		our_time=$(seconds opreport --session-dir=session --symbols)
		perf_time=$(seconds perf --buildid-dir "$PWD/perf.images" report -i perf.data --stdio)
	done
	result mariadb-report "1000 * $our_time" "1000 * $perf_time"
	mariadb_assembly
}
