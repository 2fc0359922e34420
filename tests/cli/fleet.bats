#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What the tools refuse before they need a fleet's server; see slow/fleet*.bats.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/fleet

setup() {
	enter_scratch
	URL=http://127.0.0.1:$(free_ports 1)
}

@test "an unreachable server is an error, and leaves the session as it was" {
	record_host a "$(workload split)" 0.05
	before=$(find a/samples/current -type f -exec cksum {} + | sort)
	assert_refused "$URL" push a
	assert_equal "$(find a/samples/current -type f -exec cksum {} + | sort)" "$before"
	assert_refused "$URL" fleet -l
	assert_refused "$URL" oparchive --create="$URL"
}

@test "a password in a URL is refused, and not repeated" {
	for url in "${URL/\/\////me:s3cret@}" "$URL/?password=s3cret" me:s3cret@127.0.0.1; do
		assert_refused '' oparchive --push="$url"
		refute_contains "$stderr" s3cret
		assert_refused '' opreport "fleet:$url"
		refute_contains "$stderr" s3cret
		assert_refused 'only one fleet' opreport "fleet:$URL" "fleet:$url"
		refute_contains "$stderr" s3cret
	done
	echo s3cret >credentials
	OPROFILE_FLEET_CREDENTIALS=credentials assert_refused USER:PASSWORD fleet
	refute_contains "$stderr" s3cret
}

@test "what a fleet cannot answer is refused with a remedy" {
	for option in -d '-l -g' --inlines; do
		read -ra words <<<"$option"
		assert_refused "a host's own session" fleet "${words[@]}"
	done
	assert_refused "a host's own session" opannotate -a "fleet:$URL"
	assert_refused "a host's own session" opgprof "fleet:$URL"
	assert_refused "a host's own session" oparchive -o out "fleet:$URL"
	assert_refused --by=host fleet --by=thread
	assert_refused "takes no 'tgid:1'" fleet tgid:1
	assert_refused 'incompatible with a fleet' fleet --watch
	assert_refused 'cannot be added up' fleet session:current
	assert_refused 'add fleet:URL' opreport --session-dir=. host:a
}

@test "oparchive's options for a fleet are checked" {
	assert_refused '--host needs --push' oparchive --host=a -o out
	assert_refused '--expire needs --max-age' oparchive --expire="$URL"
	assert_refused 'with its unit' oparchive --expire="$URL" --max-age=30
	assert_refused incompatible oparchive --push="$URL" --create="$URL"
	assert_refused incompatible oparchive --push="$URL" -o out
	assert_refused 'whole sessions' oparchive --push="$URL" image:a
	assert_refused KEY=VALUE oparchive --push="$URL" --label=a
	assert_refused 'not the name of a cluster' oparchive --create="$URL" --cluster="a'b"
}
