# SPDX-License-Identifier: GPL-2.0-or-later
# opcontrol's command line and daemonrc, with no daemon.
# shellcheck disable=SC2154,SC2016 # run sets $stderr; '$' is test data
load ../lib/common
load ../lib/kernel

setup() {
	enter_scratch
	echo "SESSION_DIR=$PWD/session" >daemonrc
}

ctl() {
	opcontrol --config=daemonrc "$@"
}

# refused MESSAGE ARGUMENT...: one line with a remedy, and nothing is changed.
refused() {
	local before
	before=$(cksum daemonrc*)
	run -1 --separate-stderr ctl "${@:2}"
	assert_contains "$stderr" "$1"
	assert_contains "$stderr" '; '
	assert_equal "${#stderr_lines[@]}:$output" 1:
	assert_equal "$(cksum daemonrc*)" "$before"
}

@test "--status shows the defaults, the classic lines first" {
	assert_equal "$(ctl --status | grep -v '^A new daemon')" "Daemon not running
Session-dir: $PWD/session
Separate options: library kernel
vmlinux file: auto
Image filter: none
Call-graph depth: 0
Frequency: 1000 Hz
Collector: auto
Max size: 1G
Max age: none"
}

@test "every setting is saved, in each spelling" {
	touch a b
	running_kernel_stand_in vmlinux
	ctl --setup --session-dir ./other/ -e A:5 -e=B:6:0x1:0:1 -p thread,cpu \
		--vmlinux=vmlinux -i=a,b -c 010 --buffer-size 0x100
	ctl --buffer-watershed=64 --cpu-buffer-size 32 --frequency 99 --collector=perf --private
	ctl --max-size=1.5GiB --max-age 2w
	assert_equal "$(ctl --status | grep -v '^A new daemon')" "Daemon not running
Session-dir: $PWD/other
Event 0: A:5
Event 1: B:6:0x1:0:1
Separate options: thread cpu
vmlinux file: $PWD/vmlinux
Image filter: $PWD/a,$PWD/b
Call-graph depth: 8
Buffer size: 256
CPU buffer watershed: 64
CPU buffer size: 32
Frequency: 99 Hz
Collector: perf
Max size: 1536M
Max age: 14d
Private: yes"
}

@test "every setting can be undone" {
	before=$(ctl --status)
	ctl -e A:5 -p all --no-vmlinux -i /bin/sh -c 3 --buffer-size=9 --collector=perf --private
	assert_contains "$(ctl --status)" 'vmlinux file: none'
	ctl --max-size=none --max-age=90m
	assert_contains "$(ctl --status)" $'Max size: none\nMax age: 90m'
	ctl --max-size=1024m --max-age=none
	ctl -e default -p kernel --vmlinux=auto -i all -c 0 --buffer-size=0 --collector=auto --no-private
	assert_equal "$(ctl --status)" "$before"
}

@test "the first --event of a call replaces the saved events, and other settings keep them" {
	ctl -e A:1 -e B:2
	ctl -e C:3
	ctl -p none
	assert_equal "$(ctl --status | grep Event)" 'Event 0: C:3'
}

@test "bad command lines are refused" {
	touch file
	refused 'Unknown option "--sta"' --sta
	[[ $stderr == Unknown* ]]
	refused 'Unknown option "word"' --stop word
	refused 'Unknown option "-pall"' -pall
	refused '--save needs a value' --save --stop
	refused '--stop takes no value' --stop=1
	refused '--reset cannot be combined with --stop' --stop --reset
	refused '--separate cannot be combined with --dump' --dump -p all
	refused '--setup needs' --setup
	refused 'never saved' -V -p all
	refused "'threads'" --frequency=5 --separate=lib,threads
	refused 'from 1 to 100000' --frequency=0
	for size in 500 0.5M 1X 1e9 -1G 9999999999T; do refused 'at least 1M' --max-size=$size; done
	for age in 30 5ms 1y; do refused 'with its unit' --max-age=$age; done
	refused 'missing: No such file' --vmlinux=missing
	refused 'Not a directory' --session-dir=file/below
	refused '--xen is not provided' --xen=file
	refused 'cannot name a session' --save=../up
}

@test "help and version win wherever they stand" {
	assert_contains "$(ctl --bogus --help)" '-h, --shutdown'
	assert_contains "$(ctl --reset -v)" 'opcontrol: oprofile'
	run -0 --separate-stderr opcontrol
	assert_contains "$stderr" Usage:
	assert_contains "$(ctl -l)" TIMER
}

@test "a classic daemonrc is read without a warning" {
	printf '%s\r\n' 'CHOSEN_EVENTS[0]=CPU_CLK_UNHALTED:100000:0:1:1' NR_CHOSEN=1 \
		'export SEPARATE_LIB_SAMPLES="1"' VMLINUX=none IMAGE_FILTER= \
		CPU_BUF_SIZE=0 XENIMAGE=none >>daemonrc
	run -0 --separate-stderr ctl --status
	assert_equal "$stderr" ''
	assert_contains "$output" 'Event 0: CPU_CLK_UNHALTED:100000:0:1:1
Separate options: library
vmlinux file: none'
}

@test "a bad line is named, spares other verbs, and is mended by its option" {
	echo 'FREQUENCY=$(touch ran)' >>daemonrc
	refused daemonrc:2: --status
	refused --frequency=HZ -p all
	run -0 ctl --shutdown
	assert_contains "$output" daemonrc:2:
	ctl --frequency=50
	assert_contains "$(ctl --status)" 'Frequency: 50 Hz'
	[[ ! -e ran ]]
}

@test "--reset does not guess the directory from a file that it cannot read" {
	mkdir -p session/samples/current
	echo 'SESSION_DIR elsewhere' >>daemonrc
	refused daemonrc:2: --reset
	[[ -d session/samples/current ]]
	iconv -t UTF-16 <<<"SESSION_DIR=$PWD/session" >daemonrc
	refused UTF-16 -p all
}

@test "saving keeps a link to the file, and its mode" {
	mv daemonrc real
	chmod 600 real
	ln -s real daemonrc
	ctl --frequency=7
	grep -qx FREQUENCY=7 real
	assert_equal "$(stat -c %a real)" 600
}

@test "a user's settings are in their home, and their samples in the working directory" {
	as_user mkdir home
	HOME=$PWD/home as_user opcontrol --frequency=7
	grep -qx FREQUENCY=7 home/.oprofile/daemonrc
	assert_contains "$(HOME=$PWD/home as_user opcontrol --status --pid=$$)" \
		"Session-dir: $PWD/oprofile_data"
}

@test "--save and --reset need no daemon, and their --session-dir is not saved" {
	mkdir -p other/samples/current
	touch other/samples/current/first
	ctl --session-dir other --save one
	mkdir other/samples/current
	refused 'already exists' --session-dir other --save one
	ctl --session-dir other --reset
	ctl --session-dir other --reset
	assert_equal "$(find other -mindepth 2)" $'other/samples/one\nother/samples/one/first'
	run -0 ctl --save=two
	assert_contains "$output" 'nothing to save'
	assert_equal "$(<daemonrc)" "SESSION_DIR=$PWD/session"
}

@test "with no daemon only --dump fails, and the pid in a stale lock is left alone" {
	refused 'Unable to complete dump' --dump --pid=$$
	assert_equal "$(ctl --stop 2>&1)" 'Daemon not running'
	mkdir session
	sleep 600 3>&- &
	echo $! >session/lock
	run ctl --shutdown
	kill -USR1 $!
	wait $! || assert_equal "$(kill -l $?)" USR1
	assert_equal "$status" 0
	assert_contains "$output" 'stale lock'
	[[ ! -e session/lock ]]
}
