# SPDX-License-Identifier: GPL-2.0-or-later
# What the perf_event collector costs a running thread, a brief command and an idle one.
COST_HZ=4000
# With the thread's own data that is 12 KB, as much as the kernel copies of MariaDB's.
COST_SERVER_KB=8
COST_IDLE_SECONDS=10

row cost-flat 'time taken from the thread per sample, us' 'ratio<=1'
row cost-stacks 'the same with a stack of 12 KB, us' 'ratio<=1.25'
row cost-deep 'the same with a stack of 64 KB, us'
row cost-true 'recording "true", start to finish, ms' 'ratio<=0.05'
row cost-idle "an idle daemon's wake-ups per flush" 'ours<=1'

cost_perf() {
	perf --buildid-dir "$PWD/perf.images" record -q -o perf.data -e cpu-clock "$@"
}

# cost_taken ROW KB [OUR_OPTION PERF_OPTION]: the three take turns, which evens out drift.
cost_taken() {
	local program=(workloads/interrupted 0.1 "$2") ours=0 other=0 bare
	for _ in {1..10}; do
		bare=$("${program[@]}")
		ours+="+$(operf --frequency=$COST_HZ "${@:3:1}" "${program[@]}" 2>>log)-$bare"
		other+="+$(cost_perf --no-buildid --no-bpf-event -F $COST_HZ "${@:4}" "${program[@]}")-$bare"
	done
	result "$1" "($ours) / 10 / $COST_HZ" "($other) / 10 / $COST_HZ"
}

cost_idle() {
	local control=(opcontrol --config="$PWD/daemonrc" --session-dir="$PWD/idle") sleeper worker
	sleep 600 &
	sleeper=$!
	trap '"${control[@]}" --shutdown >>log 2>&1; kill "$sleeper"' RETURN
	"${control[@]}" --start --pid=$sleeper >>log 2>&1
	worker=$(pgrep -P "$(<idle/lock)" || cat idle/lock)
	sleep 6
	timeout $COST_IDLE_SECONDS strace -f -T -e trace=poll,ppoll -o polls -p "$worker" 2>>log || :
	# A wait that ended at once was none. The first was under way, and has another name.
	result cost-idle "(1 + $(grep -E '<[0-9.]+>$' polls | grep -cv '<0\.00[0-9]*>$' || :)) * 5 / $COST_IDLE_SECONDS" 0
}

cost_run() {
	local ours=0 perf_time round
	MAKEFLAGS='' make -s -f "${BASH_SOURCE[0]%/*}/../workloads/build.mk" OUT=workloads workloads/interrupted
	cost_taken cost-flat 0
	cost_taken cost-stacks $COST_SERVER_KB --callgraph --call-graph=dwarf
	cost_taken cost-deep 64 --callgraph --call-graph=dwarf
	# A run that samples the kernel must also read its symbols, so this is a mean.
	for round in {1..10}; do
		ours+="+$(seconds operf --session-dir="brief-$round" true)"
	done
	perf_time=$(seconds cost_perf true)
	result cost-true "1000 * ($ours) / 10" "1000 * $perf_time"
	(cost_idle)
}
