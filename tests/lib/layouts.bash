# SPDX-License-Identifier: GPL-2.0-or-later
# Checks a recorder (see recorder.bash) on one program, linked in many ways.

# All the layouts of tests/workloads/build.mk, in one recording.
check_layouts() {
	local programs program rows name all
	[[ -d $OP_WORKLOADS/layouts ]] ||
		make -s -f "$OP_TOP/tests/workloads/build.mk" OUT="$OP_WORKLOADS" layouts
	programs=("$OP_WORKLOADS"/layouts/*)
	assert_that "${#programs[@]} >= 16" programs
	# shellcheck disable=SC2016
	record sh -ec 'for program; do "$program" 0.3; done' sh "${programs[@]}"
	report --symbols --format=csv --merge=all >rows.csv
	for program in "${programs[@]}"; do
		rows=$(awk -F, -v image="$program" '$5 == image { print $13, 0, $7 }' rows.csv)
		all=()
		for name in sixty thirty ten; do
			[[ $program != */stripped ]] ||
				name=$(nameless "$(address_of "${program%/*}/bfd-pie" $name)")
			all+=("$(samples "$name" "$rows")")
		done
		# Under emulation a static program spends a fifth of its time starting.
		assert_that "${all[0]} > ${all[2]} && ${all[1]} > 0 && ${all[2]} > 0 &&
			${all[0]} + ${all[1]} + ${all[2]} >= 0.6 * $(samples '' "$rows")" "$program" ||
			fail "$rows"
	done
}
