#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# One session, recorded in several boots.
load ../lib/common

top=$(realpath "$OP_TOP") build=$OP_BUILD

# record_boot SERIES: the same work in the kernel and in a module.
record_boot() {
	source "$top/tests/lib/build.bash"
	build_for_guest "$1"
	"$top/tests/guest/hot/build" "$("$top/tests/guest/kernel-headers" "$1")" \
		"$build/hot/${releases[$1]}"
	# shellcheck disable=SC2016
	(cd / && in_guest "$1" -d "$OLDPWD" -- sh -ec '
		[ ! -d "$1/session" ] || cp -r "$1/session" /run/
		opcontrol --config=/run/daemonrc --session-dir=/run/session --start
		insmod "$2/hot/$(uname -r)/first/hot_a.ko"
		dd if=/dev/urandom of=/dev/null bs=1M count=20
		opcontrol --config=/run/daemonrc --session-dir=/run/session --shutdown
		grep -w _stext /proc/kallsyms >>"$1/bases"
		cp -r /run/session "$1/"' sh "$OLDPWD" "$build") 3>&-
}

@test "boots at other addresses add up, and another kernel is another image" {
	enter_scratch
	record_boot 6.12
	local once twice
	once=$(opreport --session-dir=session --symbols)
	record_boot 6.12
	twice=$(opreport --session-dir=session --symbols)
	for name in first_in_text chacha_permute; do
		assert_that "$(samples $name "$once") > 10" "$name"
		assert_that "$(samples $name "$twice") > $(samples $name "$once") + 10" "$name"
	done
	assert_equal "$(grep -c ' first_in_text$' <<<"$twice")" 1

	record_boot 6.1
	run -0 opreport --session-dir=session --symbols
	assert_that "$(samples first_in_text "$output") > $(samples first_in_text "$twice") + 30"
	assert_equal "$(find session/images -name '*.symbols' -size +100k | wc -l)" 2
	assert_that "$(sort -u bases | wc -l) > 1" 'randomised bases'
}
