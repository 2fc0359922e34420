#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Call graphs, trees and folded stacks. The sessions are written by
# stack-session.c, so every count is known.
# shellcheck disable=SC2154,SC2034 # run sets $stderr, and session reads AT
load ../lib/common
load ../lib/classic
load ../lib/debug
load ../lib/written

NONE=0 LIB=3 THREAD=7

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	image prog main walk leaf _ZN1n1fEi 'a;b'
	image lib.so sort copy
	image libstart.so start
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{prog,*.so} .
	local main sort
	main=$(file_offset prog main) sort=$(file_offset lib.so sort)
	declare -gA AT=([main]=prog:$((main + 4)) [walk]=prog:$((main + 20))
		[leaf]=prog:$((main + 32)) [f]=prog:$((main + 52)) [odd]=prog:$((main + 68))
		[walk_end]=prog:$((main + 32)) [sort]=lib.so:$((sort + 4))
		[copy]=lib.so:$((sort + 20)) [start]=libstart.so:$(($(file_offset libstart.so start) + 4)))
}

usual() {
	session "${1-$LIB}" '50 1 prog start main walk walk walk leaf' '30 1 prog start main sort leaf' \
		'15 2 prog start main sort copy' '5 2 prog start main walk'
}

# block NAME OPTION...: its callers, then its callees, with their counts.
block() {
	opreport -c --format=json "${@:2}" 2>/dev/null | jq -r --arg name "$1" '
		def list: map("\(.symbol)\(if .self then "*" else "" end)=\([.counts[].samples] | add // 0)") | join(" ");
		.rows[] | select(.symbol == $name) | "\(.callers | list) > \(.callees | list)"'
}

# tree OPTION...: "DEPTH:NAME=TOTAL/SELF" for each row.
tree() {
	opreport --format=json "$@" 2>/dev/null | jq -r '[.rows[] |
		"\(.depth):\(.symbol)=\(.counts[0].total_samples)/\(.counts[0].samples)"] | join(" ")'
}

@test "the call graph crosses images, and counts recursion once" {
	for separate in $LIB $NONE; do
		usual "$separate"
		assert_equal "$(block main)" 'start=100 > walk=55 sort=45 main*=0'
		assert_equal "$(block walk)" 'walk=50 main=55 > walk=50 leaf=50 walk*=5'
		assert_equal "$(block leaf)" 'sort=30 walk=50 > leaf*=80'
		assert_equal "$(block copy)" 'sort=15 > copy*=15'
	done
	usual
	assert_equal "$(opreport -cn -i sort 2>/dev/null | grep -v '^-' | tr -s ' ' | paste -sd '|')" \
		' 45 100.000 prog main|0 0 lib.so sort| 30 66.6667 prog leaf| 15 33.3333 lib.so copy| 0 0 lib.so sort [self]'
	assert_equal "$(opreport -c --format=csv -i leaf | cut -d, -f1,7,13 | sed 1d | paste -sd ' ')" \
		'symbol,leaf,80 caller,sort,30 caller,walk,50 self,leaf,80'
}

@test "a selected function keeps its callees, in an archive too" {
	usual $NONE
	assert_equal "$(block main ./prog)" 'start=100 > walk=55 sort=45 main*=0'
	assert_equal "$(block sort ./prog)" ''
	assert_equal "$(block sort lib-image:lib.so)" 'main=45 > leaf=30 copy=15 sort*=0'
	assert_equal "$(block main tid:2)" 'start=20 > sort=15 walk=5 main*=0'
	assert_equal "$(folded lib-image:lib.so)" 'prog;start;main;sort;copy 15'
	oparchive -o out lib-image:lib.so
	assert_equal "$(block sort archive:out lib-image:lib.so)" 'main=45 > leaf=30 copy=15 sort*=0'
	usual
	assert_equal "$(block main -x)" ' > walk=55 main*=0'
}

@test "a call at the very end of a function is that function's" {
	session $LIB '7 1 prog main walk_end leaf'
	assert_equal "$(folded)" 'prog;main;walk;leaf 7'
	assert_equal "$(block leaf)" 'walk=7 > leaf*=7'
	opgprof
	assert_contains "$(gprof -bq prog | tr -s ' ')" '7/7 walk'
}

@test "the tree goes top-down or bottom-up, with self and total" {
	usual
	assert_equal "$(tree --tree ./prog)" \
		'0:start=100/0 1:main=100/0 2:walk=55/5 3:walk=50/0 4:walk=50/0 5:leaf=50/50 2:sort=45/0 3:leaf=30/30 3:copy=15/15'
	assert_equal "$(tree --tree=top-down -t 50 -s symbol)" \
		'0:start=100/0 1:main=100/0 2:walk=55/5 3:walk=50/0 4:walk=50/0 5:leaf=50/50'
	assert_equal "$(tree --tree=bottom-up -t 20)" \
		'0:leaf=80/80 1:walk=50/50 2:walk=50/50 3:walk=50/50 4:main=50/50 5:start=50/50 1:sort=30/30 2:main=30/30 3:start=30/30'
	assert_contains "$(tree --tree=bottom-up)" '0:walk=55/5 1:main=5/5 2:start=5/5'
	assert_equal "$(opreport --tree -i copy 2>/dev/null | tail -n 5)" "$(
		cat <<-EOT
			total    total %  self     self %   image name               symbol name
			15       100.000  0              0  libstart.so              start
			15       100.000  0              0  prog                       main
			15       100.000  0              0  lib.so                       sort
			15       100.000  15       100.000  lib.so                         copy
		EOT
	)"
	assert_equal "$(opreport --tree --format=json | jq -c '[.report, .rows[].parent]')" \
		'["top_down",null,0,1,2,3,4,1,6,6]'
	assert_equal "$(opreport --tree --format=csv -i copy | tr -d '\r' | cut -d, -f1-3,7,13,32- | sed -n '1p;$p')" \
		$'kind,row,parent,symbol,samples,depth,total_samples,total_percent\nnode,4,3,copy,15,3,15,100'
}

@test "threads have columns, and programs stay apart unless merged" {
	usual $THREAD
	assert_equal "$(opreport --tree --format=json | jq -c '.rows[2].counts | map([.total_samples, .samples])')" '[[50,0],[5,5]]'
	assert_equal "$(opreport -c --format=json -i main | jq -c '.rows[0].callers[0].counts | map(.samples)')" '[80,20]'
	assert_equal "$(folded -t 20)" 'prog;start;main;sort;leaf 30|prog;start;main;walk;walk;walk;leaf 50'
	cp prog other
	session $LIB '2 1 prog start copy' '1 2 other start copy'
	assert_equal "$(tree --tree)" '0:start=2/0 1:copy=2/2 0:start=1/0 1:copy=1/1'
	assert_contains "$(opreport --tree)" 'app name'
	assert_equal "$(tree --tree --merge=lib)" '0:start=3/0 1:copy=3/3'
}

@test "folded stacks have plain names, and two counts in a difference" {
	session $LIB '3 1 prog main f' '4 1 prog main odd'
	assert_equal "$(folded)" 'prog;main;a\x3bb 4|prog;main;n::f 3'
	mv oprofile_data/samples/current before
	session $LIB '5 1 prog main f' '1 1 prog main'
	assert_equal "$(folded '{' session:./before '}' '{' '}')" 'prog;main 0 1|prog;main;a\x3bb 4 0|prog;main;n::f 3 5'
}

@test "short stacks are under [truncated], and are counted" {
	session $LIB '6 1 prog main leaf' '3 1 prog cut:1 walk leaf' '1 1 prog cut:4 leaf'
	for report in -c --tree --tree=bottom-up --format=folded '-c --xml'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr opreport $report
		assert_contains "$output" '[truncated]'
		assert_contains "$stderr" '4 of 10 stacks stop short'
		assert_contains "$stderr" 'larger --callgraph depth'
	done
	assert_equal "$(block leaf)" '[truncated]=1 walk=3 main=6 > leaf*=10'
	assert_equal "$(folded)" 'prog;[truncated];leaf 1|prog;[truncated];walk;leaf 3|prog;main;leaf 6'
}

@test "without stacks, a tree is refused with the remedy, and folded is flat" {
	session $LIB '6! 1 prog leaf'
	run -1 opreport --tree --session-dir=oprofile_data
	assert_contains "$output" 'no stacks were recorded with these samples; record with operf --callgraph'
	assert_equal "${#lines[@]}" 1
	run -0 --separate-stderr opreport -c
	assert_contains "$stderr" 'record with operf --callgraph'
	assert_quietly 'prog;leaf 6' opreport --format=folded --session-dir=oprofile_data
	session $LIB '6! 1 prog leaf' '2 1 prog main leaf'
	assert_contains "$(opreport --tree 2>&1)" '6 samples were recorded without stacks'
	rm -r oprofile_data
	classic_samples "$PWD/prog" "${AT[walk]#*:}:9"
	assert_equal "$(folded)" 'prog;walk 9'
	run -1 opreport --tree
	assert_contains "$output" 'a classic session has no stacks; --callgraph shows'
}

@test "options that a tree cannot follow are refused" {
	for other in -c -d -a --xml --format=folded '{ prog } { }'; do
		# shellcheck disable=SC2086
		run -1 opreport --tree $other
		assert_contains "$output" '--tree is incompatible with'
	done
	run -1 opreport --tree=sideways
	assert_contains "$output" 'choose from top-down, bottom-up'
}

@test "gprof gets the arcs within the image" {
	usual
	opgprof ./prog
	run -0 gprof -bq prog
	assert_contains "$(tr -s ' ' <<<"$output")" '55/55 main'
	assert_contains "$(tr -s ' ' <<<"$output")" '50/50 walk'
}

every_report() {
	opreport -c "$@" && opreport --tree "$@" && opreport --tree=bottom-up "$@" &&
		opreport --format=folded "$@"
}

@test "an archive has the stacks, and the images that only call" {
	session $LIB '6 1 prog start main sort leaf' '3 2 prog cut:2 walk_end copy'
	local expected
	expected=$(every_report --session-dir=oprofile_data 2>&1)
	assert_contains "$expected" 'prog;start;main;sort;leaf 6'
	oparchive -o out
	rm -r prog ./*.so oprofile_data
	assert_equal "$(every_report archive:out 2>&1)" "$expected"
}

@test "a stack of 1,024 frames is whole" {
	session $LIB "2 1 prog main $(printf 'walk sort %.0s' {1..511}) leaf"
	assert_equal "$(folded)" "prog;main;$(printf 'walk;sort;%.0s' {1..511})leaf 2"
	assert_equal "$(block walk)" 'sort=2 main=2 > sort=2 walk*=0'
	assert_contains "$(tree --tree)" '1023:leaf=2/2'
	assert_contains "$(tree --tree=bottom-up)" '1023:main=2/2'
}

@test "a damaged file of stacks costs callers, but no sample" {
	usual
	local file
	file=$(find oprofile_data -name 'stacks-*')
	printf XXXX | dd of="$file" bs=1 seek=$(($(stat -c %s "$file") - 12)) conv=notrunc status=none
	for _ in damaged removed; do
		run -0 --separate-stderr opreport --format=folded
		assert_equal "$output" $'prog;[truncated];copy 15\nprog;[truncated];leaf 80\nprog;[truncated];walk 5'
		assert_contains "$stderr" "${file##*/}"
		assert_contains "$stderr" '100 of 100 stacks stop short'
		assert_equal "$(block copy)" '[truncated]=15 > copy*=15'
		rm -f "$file"
	done
}

@test "inlined calls are frames of their own" {
	local first second start
	for compiler in gcc clang; do
		build_marked $compiler -g
		# The second mark of first() is in inner(), in outer(); the third is in outer().
		start=$(nm prog | awk '$3 == "first" { print $1 }')
		read -r first second < <(objdump -d --disassemble=first prog |
			awk '$NF ~ /^(pause|yield)$/ && n++ { printf "0x%s ", substr($1, 1, length($1) - 1) } END { print "" }')
		start=$(($(file_offset prog first) - 0x$start)) second=${second%% *}
		session $LIB "5 1 prog start prog:$((start + first + 1)) copy" "2 1 prog start prog:$((start + second))"
		assert_equal "$(folded)" 'prog;start;first 2|prog;start;first;copy 5'
		assert_equal "$(folded --inlines)" 'prog;start;first;outer 2|prog;start;first;outer;inner;copy 5'
		assert_equal "$(block 'outer [inlined]' --inlines)" 'first=7 > inner [inlined]=5 outer [inlined]*=2'
		assert_equal "$(block first --inlines)" 'start=7 > outer [inlined]=7 first*=0'
		assert_contains "$(tree --tree --inlines)" '2:outer [inlined]=7/2 3:inner [inlined]=5/0'
	done
}
