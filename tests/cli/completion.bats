#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Bash completion, as it is installed.
# shellcheck disable=SC2016
load ../lib/common

setup() {
	enter_scratch
	COMPLETIONS=$OP_PREFIX/share/bash-completion/completions
}

# offers LINE: what is offered at its end, one on each line.
offers() {
	bash -uc 'source "$1/${2%% *}"
		COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDBREAKS=$3
		_oprofile "${2%% *}"
		printf "%s\n" "${COMPREPLY[@]}"' bash "$COMPLETIONS" "$1" $' \t\n"\'@><=;|&(:' | sort
}

# typed KEYS: the arguments, each in brackets, that opreport gets when these are
# typed at a real prompt. Readline needs a terminal.
typed() {
	printf '%s\n' "source ${COMPLETIONS@Q}/opreport" \
		'opreport() { if [[ $1 == --help ]]; then command opreport "$@"; else printf "[%s]" "$@" >got; fi; }' >rc
	rm -f got
	printf '%s\nexit\n' "$1" |
		INPUTRC=/dev/null HISTFILE=/dev/null TERM=dumb timeout 60 \
			script -qec 'bash --rcfile rc -i' /dev/null >screen
	cat got
}

@test "every command completes every option of its --help" {
	for path in "$OP_PREFIX"/bin/*; do
		command=${path##*/}
		listed=$("$command" --help | grep -E '^ +(-., )?--' | sed -E 's/^ +(-., )?//; s/[ =[].*//')
		assert_contains "$listed" --version
		assert_equal "$(offers "$command --" | tr -d = | sort)" "$(sort <<<"$listed")"
	done
	assert_equal "$(offers 'opcontrol --session')" $'--session-dir=\n--session='
}

@test "events, wherever they are taken" {
	for line in 'operf -e ' 'operf --events ' 'ocount --events=' 'opcontrol --event=' \
		'opreport event:' 'ophelp '; do
		assert_equal "$(offers "${line}page-f")" page-faults
	done
	assert_equal "$(offers 'operf -e cpu-clock,page-f')" cpu-clock,page-faults
	assert_equal "$(offers 'opreport -e page-f')" ''
}

@test "every tag of a specification" {
	tags=$(sed -n 's/.*\[PP_TAG_[A-Z_]*\] = { "\([a-z-]*:\)".*/\1/p' "$OP_TOP/pp/select/spec.c")
	assert_contains "$tags" since:
	offered=$(offers 'opreport -l ')
	for tag in $tags; do
		grep -qx -- "$tag" <<<"$offered" || fail "$tag is not offered"
	done
}

@test "sessions, of the directory that the command would read" {
	mkdir -p oprofile_data/samples/{current,old,.hidden} 'else where/samples/other' \
		saved/oprofile_data/samples/archived
	touch oprofile_data/samples/operf.log
	assert_equal "$(offers 'opreport session:')" $'current\nold'
	assert_equal "$(offers 'opannotate { session-exclude:current,o')" current,old
	assert_equal "$(offers 'opreport --session-dir=else\ where session:')" other
	assert_equal "$(offers 'opcontrol --session-dir "else where" --session=')" other
	assert_equal "$(offers 'opreport archive:saved session:')" archived
}

@test "a session's name stays text, however the word was begun" {
	names=('a b' 'b$(touch run)`touch run`' "c'\"\\ !x;&*" 'd:e=f@g' $'e\nf')
	mkdir -p oprofile_data/samples/f,g
	for name in "${names[@]}"; do
		mkdir "oprofile_data/samples/$name"
	done
	for name in "${names[@]}"; do
		for start in session: "session:'" '"session:'; do
			assert_equal "$(typed "opreport $start${name:0:1}"$'\t')" "[session:$name]"
		done
	done
	assert_equal "$(typed $'opreport session:d:e=f@\t')" '[session:d:e=f@g]'
	assert_equal "$(typed $'opreport session:f\t')" '[session:f\,g]'
	[[ ! -e run ]]
}

@test "tags, directories and files at a prompt" {
	mkdir -p 'my data/samples/night'
	touch 'my program'
	assert_equal "$(typed $'opreport --session-d\tmy\t session:\t ./my\\ p\t')" \
		'[--session-dir=my data/][session:night][./my program]'
	assert_equal "$(typed $'opreport unt\t5m')" '[until:5m]'
}

@test "after operf's options comes a command, whose options are not operf's" {
	assert_contains "$(offers 'operf -F 99 opimp')" opimport
	assert_equal "$(offers 'operf ls --sess')" ''
}
