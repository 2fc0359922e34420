#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The files that the distribution ships give the code of the kernel and a module.
load ../lib/guest

teardown() {
	end_guest_test
}

# load_stock_module NAME: modprobe would need a depmod, which is slow here.
load_stock_module() {
	local file need
	[[ ! -e /sys/module/${1//-/_}/initstate ]] || return 0
	file=$(find "/lib/modules/$(uname -r)/kernel/"{net,lib} -name "$1.ko*")
	for need in $(modinfo -F depends "$file" | tr , ' '); do
		load_stock_module "$need"
	done
	insmod "$file"
}

# busiest IMAGE: the first function of that image in the report on the input.
busiest() {
	awk -v image="$1" '/^ *[0-9]/ && $3 == image && !found++ { print $NF }'
}

# assert_listed FUNCTION [OPTION]...: with samples on an instruction.
assert_listed() {
	run -0 opannotate --session-dir="$SESSION" --assembly --include-symbols="$1" "${@:2}"
	assert_contains "$output" "<$1>: /* $1 total:"
	[[ $output =~ \ [0-9]+\ +[0-9.]+\ :\ *[0-9a-f]+:$'\t'[a-z] ]] || fail "$output"
}

# bats test_tags=on:6_12
@test "SCTP over loopback has names, and code from the .ko and the vmlinuz" {
	local release rows name
	release=$(uname -r)
	use_recorder module
	load_stock_module sctp
	start_recorder --vmlinux "/boot/vmlinuz-$release"
	perform "$(workload loopback)"
	stop_recorder

	rows=$(report -l)
	name=$(busiest sctp <<<"$rows")
	grep -q " $name	\[sctp\]" /proc/kallsyms || fail "$name is not sctp's: $rows"
	assert_equal "$(report -l --image-path="/lib/modules/$release")" "$rows"
	assert_listed "$name" --image-path="/lib/modules/$release"

	assert_listed "$(busiest "vmlinuz-$release" <<<"$rows")"
	assert_contains "$output" "/boot/vmlinuz-$release:     file format"
}
