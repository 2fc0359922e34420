#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The formats of other viewers, each read by that viewer's own tools.
# shellcheck disable=SC2154 # run sets $stderr
load ../lib/common
load ../lib/classic
load ../lib/node

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
FORMATS=(pprof callgrind speedscope)
# The callers of leaf() in odd-names, as they are written.
ODD=('semi;colon' "say \"it's\" \\" '</script><script>alert(1)</script><!--'
	'two\x0afn=lines 7' '(1) first' 'bad\xff\xfebytes')

setup_file() {
	NODE_PATH=${OP_NODE_MODULES:-$(node_modules)}
	export NODE_PATH GOTOOLCHAIN=local GOPROXY=off
	cd "$BATS_FILE_TMPDIR" || return
	operf -d odd --callgraph "$(workload odd-names)" 0.5
	operf -d flat "$(workload odd-names)" 0.3
	operf -d lines --callgraph "$(workload lines)" 0.3
	operf -d threads --callgraph --separate-thread "$(workload threads)" 0.3
	operf -d events --callgraph --events=page-faults:10,cpu-clock:1000000 \
		"$(workload refault)" 5000
}

setup() {
	enter_scratch
}

# use SESSION: makes it the default one.
use() {
	ln -sfn "$BATS_FILE_TMPDIR/$1" oprofile_data
}

# export_all ARGUMENT...: writes a file named for each format.
export_all() {
	local format
	for format in "${FORMATS[@]}"; do
		opreport --format="$format" -o "$format" "$@"
	done
}

# flat ARGUMENT...: the samples that the flat report has.
flat() {
	opreport -l --format=json "$@" | jq '[.rows[].counts[].samples] | add // 0'
}

# pprof_top OPTION...: a line "SELF TOTAL NAME" for each function, in samples.
pprof_top() {
	go tool pprof -top -nodefraction=0 -sample_index=0 "$@" pprof |
		sed -nE 's/^ *(-?[0-9]+) +[^ ]+% +[^ ]+% +(-?[0-9]+) +[^ ]+% +/\1 \2 /p'
}

# callgrind_top OPTION...: a line "COST NAME" for each function.
callgrind_top() {
	callgrind_annotate --threshold=100 --auto=no "$@" callgrind 2>complaints |
		sed -nE '/^ *[0-9,]+ .*:/ {
			s/^ *([0-9,]+) +(\([ 0-9.]+%\))? +[^:]*:/\1 /
			s/ \[\/[^]]*\]$//
			:comma
			s/^([0-9]+),/\1/
			t comma
			p
		}'
	[[ ! -s complaints ]] || echo "999999 $(<complaints)"
}

# The sum of the first words, and that of the lines that end in " NAME".
sum() {
	NAME=" ${1-}" awk 'ENVIRON["NAME"] == " " ||
		substr($0, length - length(ENVIRON["NAME"]) + 1) == ENVIRON["NAME"] {
		sum += $1
	} END { print sum + 0 }'
}

# speedscope_top: a line "SAMPLES NAME" for each stack, at 1,000 a second.
speedscope_top() {
	jq -r '.shared.frames as $frames | .profiles[] | [.weights, .samples] |
		transpose[] | "\(.[0] / 1e6) \($frames[.[1][-1]].name)"' speedscope
}

check_schema() {
	node -e '
		const fs = require("fs"), Ajv = require("ajv");
		const schema = require("speedscope/dist/release/file-format-schema.json");
		const text = new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(0));
		const ajv = new Ajv();
		if (!ajv.validate(schema, JSON.parse(text))) throw new Error(ajv.errorsText());
	' <speedscope
}

# assert_totals SAMPLES [FUNCTION]: each viewer finds so many, of its own.
assert_totals() {
	assert_equal "pprof $(pprof_top | sum "${2-}")" "pprof $1"
	assert_equal "callgrind $(callgrind_top | sum "${2-}")" "callgrind $1"
	assert_equal "speedscope $(speedscope_top | sum "${2-}")" "speedscope $1"
}

@test "each viewer has the flat report's totals, with stacks and without" {
	local session total
	for session in odd flat; do
		use $session
		total=$(flat)
		assert_that "$total > 100"
		export_all
		check_schema
		assert_totals "$total"
		assert_totals "$(flat -i leaf)" leaf
		assert_contains "$(callgrind_annotate callgrind | tr -d ,)" \
			"$total (100.0%)  PROGRAM TOTALS"
		assert_equal "$(jq '.profiles[0].endValue / 1e6' speedscope)" "$total"
		opreport --format=folded | perl "$FLAMEGRAPH" >flame.svg 2>complaints
		assert_equal "$(<complaints)" ''
		xmllint --noout flame.svg
		assert_contains "$(tr -d , <flame.svg)" "all ($total samples 100%)"
	done
}

@test "odd names stay text, and keep their own and their callees' samples" {
	local name stacks own total pprof_rows self_rows total_rows
	use odd
	export_all
	gzip -t pprof
	iconv -f UTF-8 -t UTF-8 callgrind >/dev/null
	pprof_rows=$(pprof_top)
	self_rows=$(callgrind_top) total_rows=$(callgrind_top --inclusive=yes)
	stacks=$(speedscope_top)
	for name in "${ODD[@]}"; do
		own=$(sum "$name" <<<"$stacks")
		total=$(jq --arg name "$name" '(.shared.frames | map(.name) | index($name)) as $frame |
			.profiles[0] | [.weights, .samples] | transpose |
			map(select(.[1] | index($frame))[0]) | add / 1e6' speedscope)
		assert_that "$own > 0 && $total > $own" "$name"
		grep -qxF "$own $total $name" <<<"$pprof_rows" || fail "$name" "$pprof_rows"
		assert_equal "$(sum "$name" <<<"$self_rows")" "$own"
		assert_equal "$(sum "$name" <<<"$total_rows")" "$total"
	done
	assert_equal "$(jq -r '.shared.frames as $frames | .profiles[0].samples |
		map(map($frames[.].name) | select(.[-2:] == ["semi;colon", "leaf"]))[0] |
		.[:2] + .[-3:] | join(" ")' speedscope)" 'odd-names _start main semi;colon leaf'
}

@test "selections, thresholds and sums of sessions apply" {
	local both=session:$BATS_FILE_TMPDIR/odd/samples/current,$BATS_FILE_TMPDIR/flat/samples/current
	use odd
	export_all -e leaf
	assert_totals "$(flat -e leaf)"
	export_all "$both"
	assert_totals "$(flat "$both")"
	assert_equal "$(callgrind_top --inclusive=yes | sum '[application odd-names]')" "$(flat "$both")"
	use flat
	export_all -t 30
	assert_totals "$(flat -i leaf)"
	export_all -i absent
	check_schema
	assert_totals 0
}

@test "pprof gets units, build ids, lines and instructions" {
	local program line on_line
	program=$(workload lines)
	line=$(grep -n '/\* SIXTY' "$OP_TOP/tests/workloads/lines.c" | cut -d: -f1)
	use lines
	on_line=$(opreport -gd -i marked --format=json |
		jq --argjson line "$line" '[.rows[].details[] |
			select(.line == $line and (.file | endswith(".c"))).counts[].samples] | add')
	export_all -g
	run -0 go tool pprof -raw pprof
	assert_contains "$output" 'samples/count cpu/nanoseconds[dflt]'
	assert_contains "$output" 'Period: 1000000'
	assert_contains "$(grep '^1: ' <<<"$output")" \
		"$program $(readelf -n "$program" | sed -n 's/.*Build ID: //p')"
	assert_equal "$(pprof_top -lines | grep "/lines.c:$line\$" | sum)" "$on_line"
	assert_equal "$(go tool pprof -sample_index=0 -disasm=marked pprof |
		awk '/flat, cum/ { print $1 }')" "$(flat -i marked)"
	assert_contains "$(jq -r '.shared.frames[] | select(.name == "marked").file' speedscope)" lines.c
	assert_equal "$(callgrind_annotate callgrind | awk '/SPIN.*SIXTY/ { print $1 }')" "$on_line"
	opreport -gd --format=callgrind -o callgrind
	grep -qx 'positions: instr line' callgrind
	assert_equal "$(callgrind_annotate callgrind | awk '/SPIN.*SIXTY/ { print $1 }')" "$on_line"
}

@test "an inlined function is called from the line of its call" {
	local line inlined
	line=$(grep -n 'spin_inline(' "$OP_TOP/tests/workloads/lines.c" | cut -d: -f1)
	use lines
	inlined=$(flat --inlines -i spin_inline)
	assert_that "$inlined > 0"
	export_all -g --inlines -i spin_inline
	assert_contains "$(pprof_top -lines | grep "/lines.c:$line\$")" "0 $inlined marked "
	assert_contains "$(grep -A 2 '^cfn=.* spin_inline' callgrind)" $'\n'"$line $inlined"
	assert_equal "$(speedscope_top)" "$inlined spin_inline"
}

@test "several events are side by side, each in its own unit" {
	local faults clock
	use events
	faults=$(flat event:page-faults) clock=$(flat event:cpu-clock)
	export_all
	check_schema
	assert_equal "$(pprof_top -sample_index=page-faults_samples | sum)" "$faults"
	assert_equal "$(pprof_top -sample_index=page-faults | sum)" $((10 * faults))
	assert_equal "$(pprof_top -sample_index=cpu-clock_samples | sum)" "$clock"
	assert_contains "$(go tool pprof -raw pprof)" ' cpu-clock/nanoseconds'
	assert_equal "$(callgrind_top --show=page_faults --sort=page_faults | sum)" "$faults"
	assert_equal "$(callgrind_top --show=cpu_clock --sort=cpu_clock | sum)" "$clock"
	assert_equal "$(jq -r '.profiles[] | "\(.name) \(.weights | add) \(.unit)"' speedscope)" \
		"cpu-clock ${clock}000000 nanoseconds"$'\n'"page-faults ${faults}0 none"
}

@test "separated threads are labels and profiles, until they are merged" {
	local tid
	use threads
	tid=$(opreport -l -i fifty --format=json | jq '.columns[.rows[0].counts[0].column].tid')
	export_all
	assert_totals "$(flat)"
	assert_equal "$(pprof_top -tagfocus="tid=^$tid\$" | sum)" "$(flat "tid:$tid")"
	assert_equal "$(jq --arg tid " tid:$tid" '.profiles[] |
		select(.name | endswith($tid)).endValue / 1e6' speedscope)" "$(flat "tid:$tid")"
	export_all --merge=tgid
	assert_equal "$(jq -c '[.profiles[].name]' speedscope)" '["TIMER"]'
	refute_contains "$(go tool pprof -raw pprof)" 'tid:'
}

@test "a difference is pprof's own kind, and the others refuse it" {
	local first=session:$BATS_FILE_TMPDIR/flat/samples/current format
	local sides=('{' "$first" '}' '{' '}')
	use odd
	opreport --format=pprof -o pprof "${sides[@]}"
	assert_equal "$(pprof_top | sum leaf)" $(($(flat -i leaf) - $(flat -i leaf "$first")))
	assert_contains "$(go tool pprof -top -sample_index=0 pprof)" "of $(flat "$first") total"
	run -1 opreport --format=pprof -t 1 -o out "${sides[@]}"
	assert_contains "$output" '--threshold is incompatible'
	for format in callgrind speedscope; do
		run -1 opreport --format=$format -o out "${sides[@]}"
		assert_contains "$output" "--format=$format cannot show a difference"
	done
	[[ ! -e out ]]
}

@test "a classic session is read, and callgrind gets its arcs" {
	local main sixty ten
	cp "$(workload split)" split
	main=$(($(file_offset split main) + 9))
	sixty=$(file_offset split sixty) ten=$(file_offset split ten)
	classic_samples "$PWD/split" "$sixty:9000" "$ten:1000"
	classic_arcs "$PWD/split" "$((main << 32 | sixty)):9000" "$((main << 32 | ten)):1000"
	export_all
	check_schema
	assert_equal "$(pprof_top)" $'9000 9000 sixty\n1000 1000 ten'
	assert_equal "$(callgrind_top --inclusive=yes)" $'10000 main\n9000 sixty\n1000 ten'
	assert_equal "$(jq -c '.profiles[] | [.unit, .weights]' speedscope)" '["none",[9000,1000]]'
}

@test "callgrind counts a recursive function once, and keeps namesakes apart" {
	cat >a.c <<-'EOF'
		#include "work.h"
		void other(void);
		static WORK_APART void twin(int depth)
		{
			if (depth)
				twin(depth - 1);
			else
				other();
			work(1000000);
		}
		int main(void) { while (cpu_seconds() < 0.3) twin(3); }
	EOF
	cat >b.c <<-'EOF'
		#include "work.h"
		static WORK_APART void twin(void) { work(1000000); }
		void other(void) { twin(); }
	EOF
	cc -D_GNU_SOURCE -O1 -I "$OP_TOP/tests/workloads" -o twins a.c b.c
	operf --callgraph ./twins
	opreport --format=callgrind -o callgrind -i twin
	run -0 callgrind_top --inclusive=yes
	assert_equal "$(sum main <<<"$output")" "$(flat -i twin)"
	assert_equal "$(grep -E ' twin( #2)?$' <<<"$output" | cut -d ' ' -f 1)" \
		"$(flat -i twin)"$'\n'"$(opreport -ln -i twin | awk 'END { print $1 }')"
}

@test "pprof is not written to a terminal, and a full disk is an error" {
	local format
	use odd
	run -1 script -qec 'opreport --format=pprof' /dev/null </dev/null
	assert_contains "$output" 'is binary, and the output is a terminal'
	opreport --format=pprof | gzip -t
	for format in "${FORMATS[@]}"; do
		run -1 opreport --format="$format" -o /dev/full
		assert_contains "$output" 'No space left'
	done
}
