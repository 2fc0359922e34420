#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Kernels that load only signed modules, as they do under Secure Boot.
# shellcheck disable=SC2154
load ../lib/common

top=$(realpath "$OP_TOP") build=$OP_BUILD

setup() {
	enter_scratch
	source "$top/tests/lib/build.bash"
	build_for_guest 6.12
	cp "$(workload split)" .
}

# In the guest. Leaves what each step said in a file of that name.
record() {
	control() { opcontrol --config=/run/daemonrc --session-dir=/run/session "$@"; }
	[[ ! -e oprofile.ko ]] || cp oprofile.ko "$(modinfo -n oprofile)"
	control --collector=module --start 2>demanded && return 1
	control --collector=auto --callgraph=16 --frequency=100 --start 2>started >/dev/null || return
	./split 1 >/dev/null
	dd if=/dev/urandom of=/dev/null bs=1M count=100 status=none
	control --shutdown >/dev/null || return
	opreport --session-dir=/run/session --symbols >report
}

# assert_falls_back KERNEL_ARGUMENT REASON
assert_falls_back() {
	local here=$PWD
	(cd / && in_guest 6.12 -d "$here" -a "$1" -- \
		bash -c "$(declare -f record); cd ${here@Q}; record") 3>&-
	assert_contains "$(<demanded)" "$2"
	assert_contains "$(<demanded)" '--collector=auto'
	assert_equal "$(grep -c "$2" started)" 1
	assert_contains "$(grep "$2" started)" 'using perf_event'
	assert_that "$(samples sixty "$(<report)") > 0" 'a function of the program'
	assert_that "$(samples chacha_permute "$(<report)") > 0" 'a function of the kernel'
}

@test "an unsigned module is refused with one message, and perf_event records" {
	assert_falls_back module.sig_enforce=1 'Key was rejected by service'
}

@test "a module signed with a key that is not enrolled is refused too" {
	openssl req -new -x509 -newkey rsa:2048 -nodes -days 36500 \
		-subj '/CN=oprofile-ng module/' -keyout mok.key -outform DER -out mok.der
	cp "$build/module/${releases[6.12]}/oprofile.ko" .
	"$("$top/tests/guest/kernel-headers" 6.12)/scripts/sign-file" \
		sha256 mok.key mok.der oprofile.ko
	assert_equal "$(modinfo -F signer oprofile.ko)" 'oprofile-ng module'
	assert_falls_back module.sig_enforce=1 'Key was rejected by service'
}

@test "perf_event records under the lockdown that Secure Boot brings" {
	assert_falls_back lockdown=integrity 'Operation not permitted'
}

# The guest has not mounted tracefs, and a mount of the daemon's would crash it.
@test "perf_event records under the strictest lockdown" {
	assert_falls_back lockdown=confidentiality 'Operation not permitted'
}
