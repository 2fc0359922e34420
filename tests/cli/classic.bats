#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Reading and naming the sessions of OProfile 0.9.4 to 1.4.
# shellcheck disable=SC2154 # run sets $stderr
load ../lib/common
load ../lib/classic

setup() {
	enter_scratch
	program=$PWD/split
	cp "$(workload split)" "$program"
	sixty=$(file_offset split sixty) ten=$(file_offset split ten)
}

report() {
	run -0 --separate-stderr opreport --session-dir=oprofile_data -l "$@"
}

# assert_counts NAME COUNT...
assert_counts() {
	while (($#)); do
		assert_equal "$1 $(samples "$1" "$output")" "$1 $2" || return
		shift 2
	done
}

@test "every version is read, from any word size and byte order" {
	for layout in version={0x11,0x12,0x13}\ word={4,8}\ big={0,1}; do
		read -ra settings <<<"$layout"
		classic_file oprofile_data/abi "${settings[@]}" abi=1
		classic_samples "$program" "${settings[@]}" mhz=1800 cpu=2 \
			"$sixty:4000000000" "$ten:7" "$sixty:4000000000"
		report
		assert_equal "$layout: $stderr" "$layout: "
		assert_equal "${lines[0]}" 'CPU: PIII, speed 1800 MHz (estimated)'
		assert_contains "${lines[3]}" 8000000000
		assert_counts ten 7
	done
}

@test "the version says what a CPU's number means" {
	for case in '0x12 81 AMD64 generic' '0x13 81 Intel Goldmont microarchitecture' '0x13 999 type 999'; do
		read -r version cpu label <<<"$case"
		classic_samples "$program" "version=$version" "cpu=$cpu" "$ten:1"
		report
		assert_equal "${lines[0]}" "CPU: $label"
	done
}

@test "a binary with another time stamp is named only on trust" {
	classic_samples "$program" "$sixty:6"
	touch -d 2001-01-01 split
	report
	assert_counts sixty 0 "$program" 6
	assert_contains "$stderr" --trust-images
	report --trust-images
	assert_counts sixty 6
}

@test "a binary whose time stamp was not recorded is named, with a warning" {
	classic_samples "$program" mtime=0 "$sixty:6"
	report
	assert_counts sixty 6
	assert_contains "$stderr" 'no time stamp'
}

@test "--root and --image-path find a binary that has moved" {
	classic_samples "$program" "$sixty:6"
	mkdir -p "root$PWD"
	mv split "root$PWD"
	report
	assert_contains "$stderr" "$program could not be found"
	report --root=root
	assert_counts sixty 6
	report -p root
	assert_counts sixty 6
}

@test "samples outside every symbol are kept, and take no neighbour's name" {
	classic_samples "$program" "$sixty:6" "$(file_offset split thirty):3" \
		"0x$(objdump -h split | awk '$2 == ".plt" { print $6 }'):2"
	strip -p -N thirty split
	report
	assert_counts sixty 6 "$program" 5
}

@test "keys that fit only the mapping count from it, as do those of operf 0.9" {
	"${CC:-cc}" -x c -Wl,-z,separate-code,-z,max-page-size=4096 -o split - \
		<<<'int main(void) { return 0; }'
	key=$(($(file_offset split main) - 4096))
	classic_samples "$program" "$key:5"
	report
	assert_counts main 5
	classic_samples "$program" version=0x12 "$key:5" 0x100000:1
	report
	assert_counts main 0
	touch oprofile_data/samples/operf.log
	report
	assert_counts main 5
}

@test "the kernel and its modules are named from their files" {
	mkdir -p modules/a
	"${CC:-cc}" -x c -c -o modules/a/snd-x.ko - <<<'
		__attribute__((section(".init.text"))) void init(void) {}
		void first(void) {} void second(void) {}'
	classic_samples "$program" kernel=1 "$(text_offset split ten):4"
	classic_file "$(classic_path '{kern}/snd_x'{,})" kernel=1 0:2 \
		"$(text_offset modules/a/snd-x.ko second):3"
	classic_file "$(classic_path '{kern}/no-vmlinux'{,})" kernel=1 0xffffffff81000000:9
	report -p modules
	assert_counts ten 4 first 2 second 3 snd-x.ko 5 /no-vmlinux 9
	assert_equal "$stderr" ''
	cp -r modules/a modules/b
	report -p modules
	assert_counts first 0 /snd_x 5
	assert_contains "$stderr" modules/b/snd-x.ko
}

@test "a compressed module is found, and its lines in the debug file beside it" {
	mkdir modules
	echo 'void first(void) {}' >first.c
	"${CC:-cc}" -g -c -o whole.o first.c
	ld -r --build-id -o modules/snd-x.ko whole.o
	objcopy --only-keep-debug modules/snd-x.ko{,.debug}
	strip -g modules/snd-x.ko
	xz modules/snd-x.ko
	classic_file "$(classic_path '{kern}/snd_x'{,})" kernel=1 0:2
	run -0 opreport -gl -p modules
	[[ $output =~ first.c:1\ .*first ]]
}

@test "the running kernel's symbols are used only on trust" {
	classic_file "$(classic_path "$program" /proc/kallsyms)" kernel=1 0:3
	report
	assert_counts /proc/kallsyms 3
	assert_contains "$stderr" --trust-images
	read -r start _ < <(grep -w _stext /proc/kallsyms)
	read -r address _ < <(grep -w 'T schedule' /proc/kallsyms)
	((0x$start)) || skip "the kernel hides its addresses"
	classic_file "$(classic_path "$program" /proc/kallsyms)" kernel=1 \
		"$((0x$address + 1 - 0x$start)):3"
	report --trust-images
	assert_counts schedule 3
}

@test "anonymous code is one row, or has the names of its .jo file" {
	file=$(classic_path "$program" '{anon:anon}/7.0x100.0xffffff')
	classic_file "$file" "$((0x$(nm split | awk '$3 == "ten" { print $1 }') - 0x100)):8"
	report
	assert_contains "$output" 'anon (tgid:7 range:0x100-0xffffff)'
	cp split "${file%/*/*}/7.jo"
	report
	assert_counts ten 8 7.jo 8
	mv oprofile_data old
	opimport -o oprofile_data old
	rm -r old
	report
	assert_counts ten 8 7.jo 8
}

@test "a cut or damaged file is named, and its sound nodes count" {
	file=$(classic_path "$program" "$program")
	classic_samples "$program" "$sixty:6" "$ten:1"
	truncate -s $((72 + 32 + 2 * 16 + 9)) "$file"
	echo rubbish. >"${file%/*}/TIMER.0.0.1.1.all"
	mkfifo "${file%/*}/TIMER.0.0.2.2.all"
	touch "${file%/*}/notes"
	report
	assert_counts sixty 6 ten 0
	for part in 'all.all.all is cut short' 1.1.all 2.2.all notes; do
		assert_contains "$stderr" "$part"
	done
}

@test "no damaged byte of a header or its table's sizes loses the other files" {
	classic_file "$(classic_path "$program" '{kern}/no-vmlinux')" kernel=1 1:9
	file=$(classic_path "$program" "$program")
	classic_samples "$program" "$sixty:6"
	cp "$file" sound
	for at in 0 4 7 8 24 39 40 72 75 76 79 120 135; do
		cp sound "$file"
		printf '\377' | dd of="$file" bs=1 seek=$at conv=notrunc status=none
		report
		assert_counts /no-vmlinux 9
		((at < 72 || at > 79)) || assert_counts sixty 6
	done
}

@test "classic files and ours add up in one session" {
	operf "$program" 0.1
	report
	before=$(samples sixty "$output")
	LEAF=OLD.5.0.all.all.all classic_samples "$program" "$ten:1000000"
	report event:OLD
	assert_counts ten 1000000
	report image:"$program" event:TIMER,CPU_CLK_UNHALTED,cycles
	assert_counts sixty "$before"
}
