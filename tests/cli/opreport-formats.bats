#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# XML, JSON and CSV, read by other people's parsers and compared with the text.
# shellcheck disable=SC2016
load ../lib/common
load ../lib/classic
load ../lib/recorder

setup() {
	use_recorder operf
	cp "$(workload split)" split
}

# json FILTER ARGUMENT...
json() {
	report --format=json "${@:2}" >out.json && jq -r "$1" out.json
}

# csv KIND FIELD,... ARGUMENT...: those fields of the records of one kind.
csv() {
	report --format=csv "${@:3}" >out.csv && python3 -c '
import csv, sys
for row in csv.DictReader(open("out.csv", newline=""), strict=True):
    assert None not in row and None not in row.values(), row
    if row["kind"] == sys.argv[1]:
        print(*(row[field] for field in sys.argv[2].split(",")))' "$1" "$2"
}

# xml XPATH ARGUMENT...
xml() {
	report --xml "${@:2}" >out.xml && xmllint --xpath "$1" out.xml
}

# text_rows ARGUMENT...: the count and the last word of each row.
text_rows() {
	report -n "$@" | awk '{ print $1, $NF }'
}

@test "a summary has the counts of the text, its images, and the ledger" {
	record ./split 0.2
	local images
	images=$(report -nf | awk '/^\t/ { print $1, $3 }')
	: "${images:=${stored:?} $PWD/split}"
	assert_equal "$(json '.rows[].images[] | "\(.counts[0].samples) \(.image)"')" "$images"
	assert_equal "$(csv image samples,image)" "$images"
	assert_equal "$(csv application samples,percent,application,period,unit)" \
		"$stored 100 $PWD/split 1000000 nanoseconds"
	assert_equal "$(json '[.schema_version, .report, .baseline, .columns[0].total] | @csv')" \
		"1,\"summary\",,$stored"
	assert_equal "$(json '.sessions[].ledger | [.taken, .stored, .lost] | @csv')" \
		"${taken:?},$stored,${lost:?}"
	assert_equal "$(report --format=csv -n | head -1 | cut -d, -f1)" application
}

@test "symbols have the counts of the text, and the addresses of nm" {
	record ./split 0.3
	local only=(-i 'sixty,thirty') address id='//symboldata[@name="sixty"]/@id'
	address=$(printf %x "0x$(nm split | awk '$3 == "sixty" { print $1 }')")
	assert_equal "$(json '.rows[] | "\(.counts[0].samples) \(.symbol)"' -l "${only[@]}")" \
		"$(text_rows -l "${only[@]}")"
	assert_equal "$(csv symbol samples,symbol -l "${only[@]}")" "$(text_rows -l "${only[@]}")"
	assert_within "$(json '.rows[0].counts[0].percent' -l)" "$(share sixty "$(report -l)")" 0.0001
	assert_equal "$(json '.rows[] | "\(.address) \(.file)"' -l -i sixty)" "0x$address null"
	assert_equal "$(xml "number(//symbol[@idref=$id]/count)")" "$(samples sixty "$(report -l)")"
	assert_equal "$(xml 'sum(//symbol/count)')" "${stored:?}"
	assert_equal "$(xml 'string(//timersetup/@rtcinterrupts)')" 1000
}

@test "details have the addresses and lines of the text, and XML the code" {
	record ./split 0.3
	local options=(-dgf -i sixty) expected address count place start size
	expected=$(report -n "${options[@]}" | grep '^ ' | while read -r address count _ place; do
		printf '0x%x %s %s\n' "0x$address" "$count" "${place/:/ }"
	done)
	assert_contains "$expected" /workloads/
	assert_equal "$(json '.rows[].details[] | "\(.address) \(.counts[0].samples) \(.file) \(.line)"' \
		"${options[@]}")" "$expected"
	assert_equal "$(csv detail address,samples,file,line "${options[@]}")" "$expected"
	assert_equal "$(xml 'sum(//detaildata/count)' -d)" "${stored:?}"

	read -r start size _ < <(nm -S split | grep ' sixty$')
	assert_equal "$(xml 'normalize-space(//bytes)' "${options[@]}")" \
		"$(od -An -v -tx1 -j "0x$start" -N "0x$size" split | tr -d ' \n' | tr a-f A-F)"
}

@test "code without a name has none, and a mangled one has both" {
	objcopy --redefine-sym sixty=_ZN4mill4turnEl --strip-symbol thirty \
		--remove-section='.eh_frame*' split
	record ./split 0.3
	assert_equal "$(json '.rows[0] | "\(.symbol) \(.mangled)"' -lx)" 'mill::turn(long) _ZN4mill4turnEl'
	assert_equal "$(json '.rows[1] | [.symbol, .mangled, .address, .size] | @json' -lx)" \
		'[null,null,null,null]'
	assert_equal "$(csv symbol image,symbol,address -lx | sed -n 2p)" "$PWD/split  "
}

@test "threads and CPUs are columns at once" {
	as_user operf --session-dir="$SESSION" --separate-thread --separate-cpu \
		"$(workload threads)" 0.3 >job.out
	local tid count
	tid=$(awk '$1 == "fifty" { print $2 }' job.out)
	count=$(samples '' "$(report -l --merge cpu "tid:$tid")")
	assert_that "$count > 0"
	assert_equal "$(json ".columns as \$all | [.rows[].counts[] |
		select(\$all[.column] | .tid == $tid and .cpu != null).samples] | add" -l)" "$count"
	assert_equal "$(csv symbol tid,samples -l | awk "\$1 == $tid { n += \$2 } END { print n }")" "$count"
	assert_equal "$(xml "sum(//thread[@tid=$tid]//symbol/count)")" "$count"
	assert_equal "$(xml 'sum(//process/count) = sum(//detaildata/count)' -d)" true
	assert_equal "$(xml 'count(//count[@class != ""][not(@class = //class/@name)])' -d)" 0
}

@test "a difference has both sides" {
	record ./split 0.2
	local before after sides=(-l -p old '{' session:previous '}' '{' session:current '}')
	before=$(report -l)
	install -D split old/split
	objcopy --redefine-sym thirty=thirty_by_another_name split
	record ./split 0.2
	after=$(report -l)
	assert_equal "$(json '.rows[] | select(.symbol == "sixty") |
		"\(.presence) \(.counts[0] | "\(.baseline_samples) \(.samples)")"' "${sides[@]}")" \
		"both $(samples sixty "$before") $(samples sixty "$after")"
	assert_within "$(jq '.rows[] | select(.symbol == "sixty").counts[0].change_percent' out.json)" \
		"100 * ($(share sixty "$after") / $(share sixty "$before") - 1)" 0.01
	assert_equal "$(jq -r '.baseline.sessions[].name' out.json)" previous
	run -0 csv symbol symbol,presence,baseline_samples,samples,change_percent "${sides[@]}"
	assert_contains "$output" "thirty vanished $(samples thirty "$before") 0 "
	assert_contains "$output" "_name new 0 $(samples thirty_by_another_name "$after") "
}

@test "any name leaves each format valid, and is no formula" {
	local program=$'a"<&,\n\x01\xff;=b' symbol=$'=SUM("<\x1b\xc0)'
	cp split "$program"
	printf 'sixty %s\n' "$symbol" >names
	objcopy --redefine-syms names "$program"
	chmod 755 "$program"
	record "./$program" 0.2
	assert_equal "$(json '.rows[0].image' -l)" "$PWD/"$'a"<&,\n\x01\\xff;=b'
	python3 -c 'import json; json.load(open("out.json", encoding="utf-8"))'
	assert_equal "$(csv symbol symbol -l | head -1)" \''=SUM("<\x1b\xc0)'
	assert_equal "$(csv application image)" "$PWD/"$'a"<&,\n\\x01\\xff;\'=b'
	assert_equal "$(xml 'string(//binary/@name)' -d -e "$program")" "$PWD/"'a"<&,\x0a\x01\xff;=b'
	assert_equal "$(xml 'string(//symboldata[@id=0]/@name)')" '=SUM("<\x1b\xc0)'
}

@test "a call graph has its arcs, and callers with no samples" {
	local main sixty
	SESSION=$PWD/oprofile_data
	main=$(($(file_offset split main) + 8)) sixty=$(file_offset split sixty)
	classic_samples "$PWD/split" "$sixty:10"
	classic_arcs "$PWD/split" "$((main << 32 | sixty)):7"
	assert_equal "$(json '.rows[] | [.symbol, (.callers, .callees |
		map([.symbol, .self, .counts[].samples]))] | @json' -c)" \
		'["sixty",[["main",false,7]],[["sixty",true,10]]]
["main",[],[["sixty",false,7],["main",true]]]'
	assert_equal "$(csv symbol row,symbol,samples -c)" $'1 sixty 10\n4 main 0'
	assert_equal "$(csv caller parent,symbol,samples,percent -c)" '1 main 7 70'
	assert_equal "$(csv callee parent,symbol,samples -c)" '4 sixty 7'
	assert_equal "$(csv self parent,samples -c)" $'1 10\n4 0'
	assert_equal "$(xml 'string(//symboldata[@id=//callers/symbol[count=7]/@idref]/@name)' -c)" main
}
