# SPDX-License-Identifier: GPL-2.0-or-later
# opreport --fail-if-slower=5, 20 times on fresh runs. perf has nothing to compare.
row gate-false 'false alarms in 20'
row gate-whole 'caught in 20: 10% of the program'
row gate-function 'caught in 20: 10% of one function'

# gate_fails SIDE: whether it is slower than the base. The verdict is left in log.
gate_fails() {
	local status=0
	opreport --fail-if-slower=5 '{' 'session:./base-*' '}' '{' "session:./$1-*" '}' \
		>/dev/null 2>log || status=$?
	((status == 0 || status == 3)) || { cat log >&2; exit 1; }
	((status == 3))
}

gate_run() {
	local trial n side false=0
	# Half of the program is encode(), which does so many percent more.
	local -A extra=([base]=0 [same]=0 [whole]=20 [function]=10) caught=([whole]=0 [function]=0)
	make -s -f "${BASH_SOURCE[0]%/*}/../workloads/build.mk" OUT="$PWD" "$PWD/regress"
	for ((trial = 0; trial < 20; trial++)); do
		for ((n = 0; n < 4; n++)); do
			for side in "${!extra[@]}"; do
				operf --session-dir="$side-$n" --frequency=4000 \
					./regress 12 "${extra[$side]}" 2>log
			done
		done
		if gate_fails same; then false=$((false + 1)); fi
		for side in whole function; do
			if gate_fails $side && grep -q '^  encode of' log; then
				caught[$side]=$((caught[$side] + 1))
			fi
		done
		rm -r ./*-[0-9]*
	done
	result gate-false $false 0
	result gate-whole "${caught[whole]}" 0
	result gate-function "${caught[function]}" 0
}
