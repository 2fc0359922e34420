# SPDX-License-Identifier: GPL-2.0-or-later
# A report with source lines, of a large program that has debug information.
PYTHON_HZ=4000
PYTHON_WORK='import json, re
for i in range(30000):
    text = json.dumps({"n": i, "words": sorted(str(j * i) for j in range(20))})
    re.findall(r"[0-9]+", repr(json.loads(text)))'

row python-lines 'report with source lines, ms'

python_run() {
	local program=(python3.11-dbg -c "$PYTHON_WORK") our_time perf_time
	local perf=(perf --buildid-dir "$PWD/perf.images")
	operf --session-dir=session --frequency=$PYTHON_HZ "${program[@]}" 2>>log
	"${perf[@]}" record -q -o perf.data -e cpu-clock -F $PYTHON_HZ "${program[@]}"
	opreport --session-dir=session -gl >our.report 2>>log
	grep -q 'ceval\.c:[0-9]' our.report
	our_time=$(seconds opreport --session-dir=session -gl)
	perf_time=$(seconds "${perf[@]}" report -i perf.data --stdio --sort sym,srcline)
	result python-lines "1000 * $our_time" "1000 * $perf_time"
}
