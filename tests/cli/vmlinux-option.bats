#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What --vmlinux takes, and what it refuses.
load ../lib/common
load ../lib/kernel
load ../lib/recorder

OTHER=0123456789abcdef0123456789abcdef01234567

setup() {
	use_recorder pid
	running_kernel_stand_in vmlinux
}

teardown() {
	end_recorder
}

# refused FILE TEXT: in one line, which describes the running kernel too.
refused() {
	run -1 control --setup --frequency=77 --vmlinux="$1"
	assert_equal "${#lines[@]}" 1
	assert_contains "$output" "$2"
	assert_contains "$output" "release $(uname -r), build id $(running_build_id)"
	[[ ! -e daemonrc ]]
}

@test "the running kernel is taken in every form" {
	local file
	objcopy --only-keep-debug vmlinux debug
	gzip -k vmlinux
	xz -k vmlinux
	zstd -q vmlinux
	{ head -c 999 vmlinux | gzip && tail -c +1000 vmlinux | gzip; } >parts.gz
	lz4 -l <vmlinux >vmlinux.lz4
	for file in gz xz zst lz4; do as_bzimage <vmlinux.$file >vmlinuz-$file; done
	gzip -k vmlinuz-xz
	arm64_image "$(running_build_id)" "$(uname -r)" >Image
	gzip -k Image
	as_zboot <Image.gz >zboot
	chmod a+r ./*
	for file in vmlinu* debug parts.gz Image* zboot; do
		control --setup --vmlinux="$file"
		assert_contains "$(control --status)" "vmlinux file: $PWD/$file"
	done
}

@test "another kernel is refused with both identities, and nothing is saved" {
	local file
	kernel_stand_in other $OTHER 5.10.0-9-other
	xz <other | as_bzimage >vmlinuz
	arm64_image $OTHER 5.10.0-9-other | gzip | as_zboot >zboot
	for file in other vmlinuz zboot; do
		refused $file "$file is another kernel (release 5.10.0-9-other, build id $OTHER)"
	done
	run -1 operf --vmlinux=other true
	assert_contains "$output" 'another kernel'
	run -1 as_user oprofiled --session-dir="$SESSION" --pid=$$ --vmlinux=other
	assert_contains "$output" 'another kernel'
}

@test "what is no kernel, or is damaged, is refused" {
	local packer
	: >empty
	head -c 5000 vmlinux >short
	truncate -s 100G huge
	for file in /bin/true empty short huge; do refused $file "$file is no kernel"; done
	for packer in gzip xz zstd 'lz4 -l'; do
		$packer <vmlinux | head -c -9 >partial
		refused partial 'damaged or cut'
	done
	echo lzo | as_bzimage >odd
	refused odd 'not packed with gzip, xz, zstd or lz4'
	head -c 100M /dev/zero | zstd >part
	for _ in {1..21}; do cat part; done >bomb
	refused bomb 'unpacks to more than 2048 MiB'
}

@test "a saved file that an upgrade has outdated does not stop --start" {
	control --setup --vmlinux=vmlinux
	kernel_stand_in vmlinux $OTHER 5.10.0-9-other
	start_recorder 2>said
	assert_contains "$(<said)" "going on without the saved --vmlinux: $PWD/vmlinux is another kernel"
	assert_contains "$(control --status)" 'Daemon running'
}
