#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# opannotate --assembly, on sessions that are really recorded.
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder operf
	cp "$(workload split)" split
}

teardown() {
	end_recorder
}

annotate() {
	opannotate --session-dir="$SESSION" --assembly "$@"
}

# The instructions of a listing or of objdump's output, on standard input.
instructions() {
	grep -oP '[0-9a-f]+:\t.*'
}

# The sum of the counts of a listing's lines.
counted() {
	awk '/^ *[0-9]+ +[0-9.e-]+ +:/ { sum += $1 } END { print sum + 0 }'
}

# dumped FUNCTION [OPTION]...
dumped() {
	objdump --no-show-raw-insn --disassemble="$1" "${@:2}" split | instructions
}

@test "functions come hottest first, in objdump's words, with all their samples" {
	record ./split 0.5
	local rows name
	rows=$(report --symbols split)
	assert_equal "$(annotate -t 5 split | grep -oP '/\* \K\w+(?= total)' | xargs)" 'sixty thirty ten'
	for name in sixty thirty ten; do
		run -0 annotate -i $name
		assert_equal "$(instructions <<<"$output")" "$(dumped $name)"
		assert_equal "$(counted <<<"$output")" "$(samples $name "$rows")"
	done
}

@test "operands name stubs and data as objdump does" {
	local text address size
	text=0x$(objdump -h split | awk '$2 == ".text" { print $4 }')
	read -r address size < <(nm -S split | awk '$4 == "main" { print "0x" $1, "0x" $2 }')
	printf '%s\n' "$((address - text)) $size main" "$((address - text)) 1" |
		"$OP_BUILD/tests/cli/kernel-session" "$PWD/split" "$(readelf -n split | awk '/Build ID/ { print $3 }')"
	run -0 opannotate --session-dir=. --assembly
	assert_contains "$output" '<clock_gettime@plt>'
	assert_equal "$(instructions <<<"$output")" "$(dumped main)"
}

@test "source goes between the instructions as objdump puts it" {
	record ./split 0.3
	run -0 --separate-stderr annotate --source -i sixty
	assert_contains "$output" ':WORKER(sixty)'
	assert_equal "$(grep -v '^ \*' <<<"$output")" \
		"$(annotate --source -i sixty --objdump-params=-d | grep -v '^ \*')"
}

@test "objdump gets its parameters, and paths stay text" {
	local name="-a \$(touch x);'b"
	cp split "./$name"
	record "./$name" 0.3
	run -0 annotate -i sixty --objdump-params=-l,--show-raw-insn
	assert_contains "$output" ':sixty():'
	assert_equal "$(counted <<<"$output")" "$(samples sixty "$(report --symbols)")"
	[[ ! -e x ]]
	run -1 annotate -i sixty --objdump-params=--no-such-option
	assert_contains "$output" "unrecognized option '--no-such-option'"
	assert_equal "${#lines[@]}" 1
}

@test "-M needs no objdump" {
	local option=intel
	[[ $HOSTTYPE == x86_64 ]] || option=no-aliases
	record ./split 0.3
	run -0 env PATH=/nowhere "$(command -v opannotate)" --session-dir="$SESSION" \
		-a -i sixty --objdump-params="-M $option"
	assert_equal "$(instructions <<<"$output")" "$(dumped sixty -M $option)"
}

@test "code without symbols or unwind information is listed around its samples" {
	strip --remove-section='.eh_frame*' split
	record ./split 0.3
	run -0 annotate -x split
	assert_contains "$output" '<.text+0x'
	refute_contains "$output" '@plt+'
	assert_equal "$(counted <<<"$output")" "$(samples '' "$(report -x split)")"
}

@test "an architecture that libopcodes lacks is one message" {
	local text
	text=$(readelf -n split | awk '/Build ID/ { print $3 }')
	printf '\xfe\x7f' | dd of=split bs=1 seek=18 conv=notrunc status=none # e_machine
	printf '0 16 start\n0 1\n' | "$OP_BUILD/tests/cli/kernel-session" "$PWD/split" "$text"
	run -1 opannotate --session-dir=. --assembly
	assert_contains "$output" 'does not know its architecture; annotate on a machine'
	assert_equal "${#lines[@]}" 1
}

@test "JSON and CSV have each instruction, with its line and count" {
	record ./split 0.3
	local count
	count=$(samples sixty "$(report --symbols)")
	annotate -i sixty --source --format=json >out.json
	assert_equal "$(jq '[.rows[0].details[].counts[].samples] | add' out.json)" "$count"
	assert_equal "$(jq -r '.rows[0].details[] | "\(.address[2:]):\t\(.instruction)"' out.json)" "$(dumped sixty)"
	assert_equal "$(jq -r '.rows[0].details[0] | "\(.file):\(.line)"' out.json)" \
		"$(addr2line -e split "$(jq -r '.rows[0].address' out.json)")"
	assert_equal "$(annotate -i sixty --format=csv | python3 -c '
import csv, sys
print(sum(int(row["samples"]) for row in csv.DictReader(sys.stdin) if row["instruction"]))')" "$count"
}
