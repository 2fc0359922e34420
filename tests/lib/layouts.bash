# SPDX-License-Identifier: GPL-2.0-or-later
# Checks a recorder (see recorder.bash) on one program, linked in many ways.

run_layouts() {
	local program
	for program in "${few[@]}"; do "$program" 0.3; done
}

# Leaves in `few` the programs that have too few samples to show a tenth of them.
layouts_have_enough() {
	report --symbols --format=csv --merge=all >rows.csv
	mapfile -t few < <(printf '%s\n' "${few[@]}" |
		awk -F, 'NR == FNR { count[$5] += $13; next } count[$0] < 150' rows.csv -)
	((${#few[@]} == 0))
}

# All the layouts of tests/workloads/build.mk, in one recording.
check_layouts() {
	local programs few program rows name all
	[[ -d $OP_WORKLOADS/layouts ]] ||
		make -s -f "$OP_TOP/tests/workloads/build.mk" OUT="$OP_WORKLOADS" layouts
	programs=("$OP_WORKLOADS"/layouts/*)
	assert_that "${#programs[@]} >= 16" programs
	if [[ $RECORDER == operf ]]; then
		# shellcheck disable=SC2016
		record sh -ec 'for program; do "$program" 0.3; done' sh "${programs[@]}"
		report --symbols --format=csv --merge=all >rows.csv
	else
		few=("${programs[@]}")
		record_until layouts_have_enough run_layouts
	fi
	for program in "${programs[@]}"; do
		rows=$(awk -F, -v image="$program" '$5 == image { print $13, 0, $7 }' rows.csv)
		all=()
		for name in sixty thirty ten; do
			[[ $program != */stripped ]] ||
				name=$(nameless "$(address_of "${program%/*}/bfd-pie" $name)")
			all+=("$(samples "$name" "$rows")")
		done
		# Under emulation a static program may spend a third of its time starting.
		assert_that "${all[0]} > ${all[2]} && ${all[1]} > 0 && ${all[2]} > 0 &&
			${all[0]} + ${all[1]} + ${all[2]} >= 0.4 * $(samples '' "$rows")" "$program" ||
			fail "$rows"
	done
}
