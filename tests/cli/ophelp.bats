#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# ophelp, on whatever machine this is.
# shellcheck disable=SC2154
load ../lib/common

setup() {
	enter_scratch
}

# listed: the name of each event.
listed() {
	ophelp | sed -n 's/: (counter: all)$//p'
}

# usable: each listed event as NAME MINIMUM MASK; its first mask, if it has any.
usable() {
	ophelp | awk '/: \(counter: all\)$/ { if (name) print name, least, mask; name = $1; sub(/:$/, "", name); mask = 0 }
		/\(min count: [0-9]+\)$/ { least = $NF + 0 }
		/^\t0x.*\(name=/ && !mask { mask = substr($2, 7, length($2) - 7) }
		END { print name, least, mask }'
}

# refused MESSAGE ARGUMENT...
refused() {
	run -1 --separate-stderr ophelp "${@:2}"
	assert_contains "$stderr" "$1"
	assert_equal "$output" ''
}

@test "the list has the classic layout, and tells whether there is a PMU" {
	run -0 ophelp
	assert_equal "${lines[0]}" "oprofile: available events for CPU type \"$(ophelp -r)\""
	grep -A1 -x 'page-faults: (counter: all)' <<<"$output" | grep -qP '^\t.+ \(min count: \d+\)$'
	if ocount -e cycles true; then
		assert_contains "$output" $'\nCPU_CLK_UNHALTED:'
	else
		assert_contains "$output" 'no hardware counters (no PMU)'
		refute_contains "$output" CPU_CLK_UNHALTED
		assert_equal "$(ophelp -d)" TIMER:0:0:1:1
		refused 'no PMU' -e CPU_CLK_UNHALTED:100000:0:1:1
	fi
}

@test "ocount and operf accept every event that is listed" {
	((EUID == 0)) || skip 'some events are only for root'
	local name least mask
	usable >events
	assert_that "$(wc -l <events) >= 6"
	while read -r name least mask; do
		ocount -e "$name:$mask" true
		operf -e "$name:$least:$mask" true
	done <events
}

@test "codes, masks and checks are answered for scripts" {
	assert_equal "$(ophelp page-faults)" 2
	assert_equal "$(ophelp -u page-faults:1:0)" 0
	assert_equal "$(ophelp --check-events page-faults:10 task-clock --callgraph=4)" '0 1 '
	assert_equal "$(ophelp -e "$(ophelp -d)")" '0 '
	assert_equal "$(ophelp -e -i task-clock:1)" '0 '
	assert_contains "$(ophelp -v)" 'ophelp: oprofile '
}

@test "the XML has the same events" {
	ophelp -X >list.xml
	assert_equal "$(xmllint --xpath '/help_events/event/@event_name' list.xml | cut -d\" -f2)" "$(listed)"
}

@test "another CPU's events come from libpfm4" {
	[[ $(uname -m) == x86_64 ]] || skip 'libpfm4 has only the tables of its own architecture'
	assert_equal "$(ophelp -c i386/haswell -r)" 'Intel Haswell'
	assert_equal "$(ophelp -c hsw BR_INST_RETIRED)" $((0xc4))
	assert_contains "$(ophelp -c hsw)" $'\tUnit masks (default 0x0)\n\t----------\n\t0x01: (name=CONDITIONAL) '
	ophelp -c hsw -X >list.xml
	assert_equal "$(xmllint --xpath 'string(//event[@event_name="BR_INST_RETIRED"]/unit_masks/unit_mask[@name="NEAR_CALL"]/@mask)' list.xml)" 2
	assert_equal "$(ophelp -E r180010e)" $((0x1800000))
	refused 'only for this machine' -c hsw -d
	refused ' hsw ' -c z80
}

@test "bad input is refused" {
	refused 'No such event "page-fualts"' page-fualts
	assert_contains "$stderr" page-faults
	refused 'the minimum is' -e task-clock:1
	refused 'needs an event' -u
	refused 'exclude each other' -r -d
	refused "unexpected argument 'b'" a b
	refused 'unknown option -z' -z
}
