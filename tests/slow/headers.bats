#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The module builds without a warning for every kernel that Debian offers.
load ../lib/common

setup() {
	enter_scratch
}

# builds SERIES FLAVOUR...: with plain kbuild, as DKMS does.
builds() {
	local flavour headers release
	for flavour in "${@:2}"; do
		headers=$("$OP_TOP/tests/guest/kernel-headers" "$1" "$flavour")
		release=${headers##*/linux-headers-}
		cp -r "$OP_TOP/module" "$flavour"
		run -0 env -u CC make -s -j"$(nproc)" -C "$headers" M="$PWD/$flavour" W=1 \
			CONFIG_DEBUG_INFO_BTF_MODULES= modules
		assert_equal "$output" ''
		assert_contains "$(modinfo -F vermagic "$flavour/oprofile.ko")" "$release "
		note "built for $release"
	done
}

@test "the module builds for each flavour of Linux 6.1" {
	builds 6.1 cloud-amd64 amd64 rt-amd64
}

@test "the module builds for each flavour of Linux 6.12" {
	builds 6.12 cloud-amd64 amd64 rt-amd64
}

@test "the module builds for each flavour of the newest kernel in backports" {
	builds backports cloud-amd64 amd64 rt-amd64 arm64
}

@test "the module builds for the newest kernel in unstable" {
	builds unstable amd64 arm64
}

@test "the module builds for the newest kernel in experimental" {
	builds experimental amd64 arm64
}
