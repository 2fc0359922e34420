#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Addresses, lines and instructions of the kernel and its modules. The sessions
# are written by kernel-session.c, so every sample's place is known.
load ../lib/common

setup() {
	enter_scratch
	mkdir -p files/deep
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# find_symbol FILE NAME: sets $address and $size.
find_symbol() {
	read -r address size < <(nm -S "$1" | awk -v name="$2" '$4 == name { print "0x" $1, "0x" $2 }')
}

# Our own module. Its .text is second in the session, unlike in the file.
module_session() {
	local modules=("$OP_BUILD"/module/*/oprofile.ko) text=$((1 << 32))
	MODULE=files/deep/o-profile.ko
	cp "${modules[0]}" "$MODULE"
	find_symbol "$MODULE" init_module
	local start="$address $size start_up"
	find_symbol "$MODULE" op_cookies_create
	printf '%s\n' "$start" "$((text + address)) $size op_cookies_create" \
		"0 2" "$((text + address)) 5" "$((text + address + 1)) 3" |
		"$OP_BUILD/tests/cli/kernel-session" /o_profile "$(build_id "$MODULE")" .init.text,.text
}

# kernel_session PATH: a program stands in for the vmlinux.
kernel_session() {
	local text
	KERNEL=files/deep/vmlinux
	cp "$(workload split)" "$KERNEL"
	text=0x$(objdump -h "$KERNEL" | awk '$2 == ".text" { print $4 }')
	find_symbol "$KERNEL" sixty
	printf '%s\n' "$((address - text)) $size sixty" "$((address - text)) 7" |
		"$OP_BUILD/tests/cli/kernel-session" "$1" "$(build_id "$KERNEL")"
}

annotate() {
	opannotate --session-dir=. --assembly "$@"
}

@test "a module's code is found by section name, with its calls named" {
	module_session
	run -0 annotate --image-path=files
	assert_contains "$output" 'Disassembly of section .init.text:'
	assert_contains "$output" "$(printf '%016x' "$address") <op_cookies_create>: /* op_cookies_create total:"
	[[ $output =~ (call|bl)[[:space:]]+0\ \<vzalloc ]]
	# The second sample is inside the first instruction.
	[[ $output =~ \ 8\ 80.0000\ :\ +$(printf %x "$address"): ]]
}

@test "a module has the lines that addr2line gives" {
	module_session
	local place
	place=$(addr2line -e "$MODULE" -j .text "$address")
	run -0 opreport --session-dir=. -glw --image-path=files
	[[ $output =~ 0*$(printf %x "$address")\ +8\ .*${place##*/}\ .*op_cookies_create ]]
	run -0 annotate --source --image-path=files
	assert_contains "$output" 'op_cookies_create(void)'
}

@test "without its file a module keeps its names, and the option is named" {
	module_session
	run -0 --separate-stderr opreport --session-dir=. -l
	assert_equal "$(samples op_cookies_create "$output") ${stderr-}" '8 '
	run -0 opreport --session-dir=. -gl
	assert_contains "$output" 'o_profile.ko with --image-path'
	run -1 annotate
	assert_contains "$output" 'o_profile.ko with --image-path'
	assert_equal "${#lines[@]}" 1
}

@test "a difference asks for a module's file only if it shows lines" {
	module_session
	run -0 --separate-stderr opreport --session-dir=. -l '{' session:current '}' '{}'
	assert_equal "${stderr-}" ''
	run -0 opreport --session-dir=. -gl '{' session:current '}' '{}'
	assert_contains "$output" 'o_profile.ko with --image-path'
}

@test "another build of a module is passed over" {
	module_session
	cp "$(workload split)" "$MODULE"
	run -1 annotate --image-path=files
	assert_contains "$output" "$MODULE is not the build that was profiled"
}

@test "the vmlinux given at recording has the kernel's addresses, lines and code" {
	kernel_session "$PWD/files/deep/vmlinux"
	run -0 opreport --session-dir=. -glw
	[[ $output =~ $(printf %x "$address")\ +7\ .*(split.c|work.h):[0-9]+\ .*sixty ]]
	run -0 annotate
	[[ $output =~ \ 7\ 100.000\ :\ +$(printf %x "$address"): ]]
}

@test "a vmlinux is found through --image-path" {
	kernel_session /no-vmlinux
	run -1 annotate
	assert_contains "$output" 'vmlinux with --image-path'
	run -0 annotate --image-path=files
	assert_contains "$output" "$KERNEL:     file format"
}

@test "an archive has a module's names, and its code if that was found" {
	module_session
	local names code
	names=$(opreport --session-dir=. -l)
	code=$(annotate --image-path=files | grep -E '^ +[0-9]+ ')
	run -0 oparchive --session-dir=. -o names
	assert_equal "$output" ''
	oparchive --session-dir=. -o code --image-path=files
	rm -r files samples images
	assert_contains "$names" op_cookies_create
	assert_equal "$(opreport -l archive:names)" "$names"
	assert_equal "$(opannotate --assembly archive:code | grep -E '^ +[0-9]+ ')" "$code"
}
