# SPDX-License-Identifier: GPL-2.0-or-later
# Bash completion for the commands of oprofile-ng. Options come from --help, and
# events from ophelp. No name is ever expanded: each is only compared and quoted.

# Splits the line before the cursor into `words`, less their quoting; the last may
# be empty. Readline replaces that one but for its first `kept` characters, and
# `quote` is the quotation mark that is open.
_oprofile_split() {
	local line=${COMP_LINE:0:COMP_POINT} word='' begun='' opened=0 at char
	for ((at = 0; at < ${#line}; at++)); do
		char=${line:at:1}
		case $quote$char in
		\\) word+=${line:(++at):1} ;;
		\"\\) if [[ ${line:at+1:1} == [\$\`\"\\] ]]; then word+=${line:(++at):1}; else word+=$char; fi ;;
		\'\' | \"\") quote= ;;
		\' | \") quote=$char opened=${#word} ;;
		[[:space:]])
			[[ -z $begun ]] || words+=("$word")
			word='' begun='' kept=0
			continue
			;;
		[=:@])
			word+=$char
			# Readline breaks before an @, and after the others.
			[[ $COMP_WORDBREAKS != *"$char"* ]] || kept=${#word}
			[[ $COMP_WORDBREAKS != *@* || $char != @ ]] || kept=$((kept - 1))
			;;
		*) word+=$char ;;
		esac
		begun=yes
	done
	words+=("$word")
	[[ -z $quote ]] || kept=$opened
}

# _oprofile_offer PREFIX NAME...: each PREFIX and NAME that the last word begins.
_oprofile_offer() {
	local name text
	for name in "${@:2}"; do
		text=$1$name
		[[ $text == "${words[-1]}"* ]] || continue
		[[ $text != *[=:/] ]] || compopt -o nospace 2>/dev/null
		text=${text:kept}
		case $quote in
		\') text=${text//\'/\'\\\'\'} ;;
		\")
			text=${text//\\/\\\\} text=${text//\$/\\\$} text=${text//\`/\\\`}
			text=${text//\"/\\\"} text=${text//\!/\"\\\!\"}
			;;
		*) [[ -z $text ]] || printf -v text %q "$text" && text=${text//\\,/,} ;;
		esac
		COMPREPLY+=("$text")
	done
}

# _oprofile_offer_item PREFIX NAME...: likewise, as the last item of a list.
_oprofile_offer_item() {
	local done='' rest=${words[-1]#"$1"} names=("${@:2}")
	[[ ! $rest =~ ^(.*[^\\],) ]] || done=${BASH_REMATCH[1]}
	_oprofile_offer "$1$done" "${names[@]//,/\\,}"
}

# Fills `options` with the long ones, and `long` and `argument` for every spelling.
_oprofile_read_help() {
	local line name pattern='^ {2,6}((-.), )?(--[a-z0-9-]+)(=([^ ]+))?'
	while IFS= read -r line; do
		[[ $line =~ $pattern ]] || continue
		options+=("${BASH_REMATCH[3]}${BASH_REMATCH[4]:+=}")
		for name in "${BASH_REMATCH[3]}" "${BASH_REMATCH[2]:-${BASH_REMATCH[3]}}"; do
			long[$name]=${BASH_REMATCH[3]} argument[$name]=${BASH_REMATCH[5]}
		done
	done < <("$program" --help 2>/dev/null)
}

_oprofile_events() {
	local ophelp=ophelp events
	[[ $program != */* ]] || ophelp=${program%/*}/ophelp
	mapfile -t events < <("$ophelp" 2>/dev/null | sed -n 's/^\([^[:space:]]*\): (counter: .*/\1/p')
	_oprofile_offer_item "$1" "${events[@]}"
}

# The session directory that the command would use, and `archive:` if it is given.
_oprofile_sessions() {
	local dir='' archive='' at path names=()
	for ((at = 1; at < ${#words[@]} - 1; at++)); do
		case ${words[at]} in
		--session-dir=*) dir=${words[at]#*=} ;;
		--session-dir) dir=${words[at + 1]} ;;
		archive:*) archive=${words[at]#*:}/ ;;
		esac
	done
	[[ $dir != \~/* ]] || dir=$HOME${dir:1}
	if [[ -z $dir && $tool == opcontrol ]]; then
		dir=$("$program" --status 2>/dev/null | sed -n 's/^Session-dir: //p')
	elif [[ -z $dir ]]; then
		dir=oprofile_data
		[[ -d $archive$dir ]] || dir=/var/lib/oprofile
	fi
	while IFS= read -r -d '' path; do
		names+=("$path")
	done < <([[ $archive$dir == /* ]] || archive=./$archive
		find -L "$archive$dir/samples" -mindepth 1 -maxdepth 1 -type d ! -name '.*' \
			-printf '%f\0' 2>/dev/null)
	if [[ $tool == opcontrol ]]; then
		_oprofile_offer "$1" "${names[@]}"
	else
		_oprofile_offer_item "$1" "${names[@]}"
	fi
}

# _oprofile_value OPTION PREFIX
_oprofile_value() {
	case ${long[$1]-}=${argument[$1]-} in
	--event=* | --events=*) _oprofile_events "$2" ;;
	--session=*) _oprofile_sessions "$2" ;;
	*=DIR | *=DIRS) compopt -o dirnames 2>/dev/null ;;
	*=FILE | *=PATH | --image=*) compopt -o default 2>/dev/null ;;
	esac
}

_oprofile_specification() {
	local word=${words[-1]} file
	case $word in
	session:* | session-exclude:*) _oprofile_sessions "${word%%:*}:" ;;
	event:*) _oprofile_events event: ;;
	archive:* | profile:* | image:* | lib-image:* | image-exclude:*) compopt -o default 2>/dev/null ;;
	*:*) ;;
	*)
		_oprofile_offer '' {archive,profile,session,session-exclude,image,lib-image}: \
			{image-exclude,event,count,unit-mask,tgid,tid,cpu,comm,cgroup}: \
			{since,until,fleet,host,label}:
		compopt -o default 2>/dev/null
		# Readline offers files only if nothing else is offered.
		((${#COMPREPLY[@]})) || return 0
		for file in "$word"*; do
			[[ ! -d $file ]] || file+=/
			[[ ! -e $file ]] || _oprofile_offer '' "$file"
		done
		;;
	esac
}

# _oprofile_command INDEX: the words from there on are a command to be run.
_oprofile_command() {
	local names
	if (($1 == ${#words[@]} - 1)) && [[ ${words[-1]} != */* ]]; then
		mapfile -t names < <(compgen -c -- "${words[-1]}")
		_oprofile_offer '' "${names[@]}"
	fi
	compopt -o default 2>/dev/null
}

_oprofile() {
	local program=${1/#\~\//$HOME/} tool=${1##*/} words=() kept=0 quote='' options=() at word
	local -A long=() argument=()
	COMPREPLY=()
	_oprofile_split
	_oprofile_read_help

	for ((at = 1; at < ${#words[@]} - 1; at++)); do
		word=${words[at]}
		if [[ $word == -* && -n ${argument[$word]-} ]]; then
			if ((++at == ${#words[@]} - 1)); then
				_oprofile_value "$word" ''
				return 0
			fi
		elif [[ $tool =~ ^(operf|ocount)$ && ($word == -- || $word != -*) ]]; then
			[[ $word != -- ]] || at=$((at + 1))
			_oprofile_command "$at"
			return 0
		fi
	done

	word=${words[-1]}
	case $tool:$word in
	"$tool":--*=*) _oprofile_value "${word%%=*}" "${word%%=*}=" ;;
	"$tool":-* | opcontrol:* | oprofiled:*) _oprofile_offer '' "${options[@]}" ;;
	operf:* | ocount:*) _oprofile_command "$at" ;;
	ophelp:*) _oprofile_events '' ;;
	opimport:*) compopt -o default 2>/dev/null ;;
	*) _oprofile_specification ;;
	esac
	return 0
}

complete -F _oprofile ocount opannotate oparchive opcontrol operf opgprof ophelp opimport \
	opreport oprofiled
