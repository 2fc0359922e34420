# SPDX-License-Identifier: GPL-2.0-or-later
# What every bats file loads: `load ../lib/common`.
#
# tests/run sets OP_PREFIX, where it installed the tools, and OP_WORKLOADS. To
# run bats by hand, set OP_PREFIX, or OP_BUILD to a build directory.
bats_require_minimum_version 1.5.0

OP_TOP=${BASH_SOURCE[0]%/*}/../..
: "${OP_BUILD:=$OP_TOP/build}" "${OP_WORKLOADS:=$BATS_RUN_TMPDIR/workloads}"
if [[ -n ${OP_PREFIX-} ]]; then
	PATH=$OP_PREFIX/bin:$PATH
else
	PATH=$OP_BUILD/daemon:$OP_BUILD/daemon/operf:$OP_BUILD/pp:$OP_BUILD/utils:$OP_BUILD/utils/opcontrol:$OP_BUILD/utils/ocount:$OP_BUILD/utils/ophelp:$PATH
fi
export PATH=$PATH:/usr/sbin LC_ALL=C.UTF-8
unset "${!DEBUGINFOD_@}"

# fail MESSAGE...
fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# note TEXT: a figure for the log, also of a test that passes.
note() {
	echo "# $1" >&3
}

# Changes to the test's own empty directory, which as_user may write to.
enter_scratch() {
	chmod a+x "$BATS_RUN_TMPDIR" "${BATS_TEST_TMPDIR%/*}"
	chmod 1777 "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR" || return
}

# workload NAME: prints the path of the program made of tests/workloads/NAME.c.
workload() {
	[[ -x $OP_WORKLOADS/$1 ]] ||
		make -s -f "$OP_TOP/tests/workloads/build.mk" \
			OUT="$OP_WORKLOADS" "$OP_WORKLOADS/$1" >&2 || return
	echo "$OP_WORKLOADS/$1"
}

# "${AS_USER[@]}" COMMAND... runs without privilege: as nobody, if we are root.
# Use it where $! must be the command's own pid, and as_user elsewhere.
AS_USER=(env)
((EUID)) || AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)

as_user() {
	"${AS_USER[@]}" "$@"
}

# wait_until COMMAND...: polls, and fails after a minute or more.
wait_until() {
	local try
	for ((try = 0; try < 600; try++)); do
		if "$@"; then return; fi
		sleep 0.1
	done
	fail "gave up waiting for: $*"
}

# column_sum COLUMN NAME REPORT: over the rows of a one-column report that have
# NAME as a word (a symbol or an image; '' is any). Nested rows do not count.
column_sum() {
	awk -v column="$1" -v name="$2" '/^ *[0-9]+ +[0-9]/ {
		hit = name == ""
		for (i = 3; i <= NF; i++)
			hit = hit || $i == name
		if (hit)
			sum += $column
	} END { print sum + 0 }' <<<"$3"
}

# share NAME REPORT: the percentage that opreport's output gives to NAME.
share() {
	column_sum 2 "$@"
}

# samples NAME REPORT: likewise, the count.
samples() {
	column_sum 1 "$@"
}

# assert_that EXPRESSION [WHAT]: arithmetic with fractions, as awk reads it.
assert_that() {
	awk "BEGIN { exit !($1) }" || fail "${2:-assertion}: not true that $1"
}

# assert_within ACTUAL EXPECTED TOLERANCE [WHAT]
assert_within() {
	assert_that "$1 >= $2 - $3 && $1 <= $2 + $3" "${4-}"
}

# assert_share NAME EXPECTED TOLERANCE REPORT
assert_share() {
	assert_within "$(share "$1" "$4")" "$2" "$3" "share of $1" || fail "$4"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# assert_contains TEXT PART
assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# refute_contains TEXT PART
refute_contains() {
	[[ $1 != *"$2"* ]] || fail "did not expect: $2" "in: $1"
}

# assert_refused PART COMMAND...: it fails with one line, which has PART.
# shellcheck disable=SC2154 # run sets them
assert_refused() {
	run -1 --separate-stderr "${@:2}"
	assert_equal "$output" ''
	assert_equal "${#stderr_lines[@]}" 1
	assert_contains "$stderr" "$1"
}

# read_ledger TEXT: sets taken, stored and lost from what `opcontrol --status`
# or operf printed, and checks that they add up.
read_ledger() {
	[[ $1 =~ taken\ ([0-9]+),\ stored\ ([0-9]+),\ lost\ ([0-9]+) ]] ||
		fail "no ledger in: $1" || return
	taken=${BASH_REMATCH[1]} stored=${BASH_REMATCH[2]} lost=${BASH_REMATCH[3]}
	((taken == stored + lost)) || fail "the ledger does not add up: $1"
}
