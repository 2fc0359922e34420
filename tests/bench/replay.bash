# SPDX-License-Identifier: GPL-2.0-or-later
# The recorder alone, on rings that are filled from a recording of MariaDB under sysbench.
# shellcheck source=../lib/mariadb.bash
source "${BASH_SOURCE[0]%/*}/../lib/mariadb.bash"

row replay-flat 'million flat samples a second' 'ours>=20'
row replay-flat-memory 'peak memory beside rings, MB' 'ours<=8'
row replay-stacks 'thousand stacks a second' 'ours>=500'
row replay-stacks-memory 'peak memory beside rings, MB' 'ours<=48'
row replay-stacks-once 'thousand stacks a second, none repeated'
row replay-samples '10 times the samples: CPU ms, and before' 'ratio<=11'
row replay-samples-memory 'the same: MB' 'ratio<=1.1'
row replay-cpus '256 CPUs: CPU ms, and with 25' 'ratio<=10'
row replay-cpus-memory 'the same: MB' 'ratio<=10'
row replay-threads '10,000 threads: CPU ms, and with 1,000' 'ratio<=10'
row replay-threads-memory 'the same: MB' 'ratio<=10'
row replay-images '100 copies of each image: CPU ms, and with 10' 'ratio<=10'
row replay-images-memory 'the same: MB' 'ratio<=10'

# replay_capture TAPE SAMPLES OPERF_OPTION...
replay_capture() {
	local capture
	TAPE=$1 SAMPLES=$2 "${OP_BUILD:?make bench sets it}/tests/bench/replay/capture" \
		--session-dir=captured --pid="$MARIADB_PID" "${@:3}" 2>>log &
	capture=$!
	while kill -0 "$capture" 2>/dev/null; do
		mariadb_sysbench --threads=4 --time=2 run >>log
	done
	wait "$capture" || { cat log >&2; return 1; }
}

# replay_play TAPE SAMPLES CPUS THREADS COPIES [OPTION]...: sets $count, $ms and $mb.
replay_play() {
	local out short
	rm -rf session
	out=$("$OP_BUILD/tests/bench/replay/replay" "$@" --pid="$MARIADB_PID" \
		--session-dir="$PWD/session")
	read -r count ms mb short <<<"$out"
	ms="($ms / 1e6)" mb="($mb / 1024)"
	((short * 100 <= count)) || { echo "$short of $count stacks are short" >&2; return 1; }
}

# replay_growth NAME 'SMALL' 'LARGE' [OPTION]...: each is SAMPLES CPUS THREADS COPIES.
# shellcheck disable=SC2086
replay_growth() {
	local small_ms small_mb
	replay_play flat.tape $2 "${@:4}"
	small_ms=$ms small_mb=$mb
	replay_play flat.tape $3 "${@:4}"
	result "replay-$1" "$ms" "$small_ms"
	result "replay-$1-memory" "$mb" "$small_mb"
}

replay_run() {
	local count ms mb
	trap mariadb_stop EXIT
	mariadb_create "$PWD/db"
	mariadb_start "$PWD/db"
	replay_capture flat.tape 200000 --frequency=20000
	replay_capture stacks.tape 40000 --frequency=5000 --callgraph

	replay_growth samples '2560000 2 0 1' '25600000 2 0 1'
	result replay-flat "$count / $ms / 1000" 0
	result replay-flat-memory "$mb" 0
	replay_play stacks.tape 1280000 2 0 1 --callgraph=1024
	result replay-stacks "$count / $ms" 0
	result replay-stacks-memory "$mb" 0
	replay_play stacks.tape 0 2 0 1 --callgraph=1024
	result replay-stacks-once "$count / $ms" 0
	replay_growth cpus '2560000 25 0 1' '2560000 256 0 1'
	replay_growth threads '2560000 2 1000 1' '2560000 2 10000 1' --separate=thread
	replay_growth images '2560000 2 0 10' '2560000 2 0 100'
}
