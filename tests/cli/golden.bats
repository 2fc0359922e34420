#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Replays what the classic tools printed, byte for byte. tests/run leaves this
# file out where there is no golden folder.
#
# A case that differs on purpose has a script, golden/NAME.sed, that turns the
# classic output into ours, and an entry in doc/compatibility.md.
load ../lib/common
load ../lib/golden

setup() {
	GOLDEN=$(golden_folder "$OP_TOP") || fail 'set OP_GOLDEN to the golden folder'
	EDITS=$BATS_TEST_DIRNAME/golden
	enter_scratch
}

# expected NAME
expected() {
	local edit=$EDITS/$1.sed
	[[ -f $edit ]] || edit=/dev/null
	sed -E -f "$edit" "$GOLDEN/expected/$1.txt"
}

# replay_case NAME ARCHIVES COMMAND
replay_case() {
	local archive dir status=0
	mkdir "$1"
	dir=$(realpath "$1")
	for archive in ${2//,/ }; do
		tar -xzf "$GOLDEN/$archive" -C "$dir" || return
	done
	(cd "$dir" && LC_ALL=C sh -c "$3") </dev/null >"$1.out" 2>"$1.err" || status=$?
	diff -u <(expected "$1") <(sed "s|$dir|@DIR@|g" "$1.out") || status+=', other output'
	[[ $status == 0 ]] || fail "$1 differs (exit $status): $3" "$(<"$1.err")"
}

# replay GREP_ARGUMENT...: the cases whose lines these select; at least one.
replay() {
	local name archives command count=0 failed=()
	while IFS=$'\t' read -r name archives command; do
		count=$((count + 1))
		replay_case "$name" "$archives" "$command" || failed+=("$name")
	done < <(grep -E "$@" "$GOLDEN/cases.tsv")
	((count)) || fail 'no case was selected'
	((${#failed[@]} == 0)) || fail "${#failed[@]} of $count differ: ${failed[*]}"
}

@test "golden: summaries" {
	replay ^summary
}

@test "golden: symbols and details" {
	replay '^(symbols|details|demangle)'
}

@test "golden: differences" {
	replay ^diff
}

@test "golden: call graphs" {
	replay '^(calls|v099-calls|gprof)'
}

@test "golden: XML" {
	replay ^xml
}

@test "golden: annotated source" {
	replay ^source
}

@test "golden: annotated assembly" {
	replay ^assembly
}

@test "golden: specifications, columns and all other cases" {
	replay -v '^(summary|symbols|details|demangle|diff|calls|v099-calls|gprof|xml|source|assembly)'
}

@test "golden: each deliberate difference changes its case, and is documented" {
	local edit name
	shopt -s nullglob
	for edit in "$EDITS"/*.sed; do
		name=$(basename "$edit" .sed)
		if expected "$name" | cmp -s - "$GOLDEN/expected/$name.txt"; then
			fail "$edit changes nothing"
		fi
		assert_contains "$(<"$OP_TOP/doc/compatibility.md")" "\`$name\`"
	done
}
