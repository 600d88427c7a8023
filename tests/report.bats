#!/usr/bin/env bats
# psc_report on the reports in tests/reports, whole and damaged. Needs no MPI.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load helpers

HALO=$PSC_SOURCE/tests/reports/halo.psc
HYBRID=$PSC_SOURCE/tests/reports/hybrid.psc
OLD=$PSC_SOURCE/tests/reports/periscope-1.5.psc

to_json() {
    psc_report "$1" --format=json >report.json
}

# refused MESSAGE ARGUMENT...: one line that contains the message, status 2, and no output.
refused() {
    local message=$1
    shift
    run -2 --separate-stderr timeout 20 psc_report "$@"
    echo "$stderr"
    [[ -z $output && $stderr == "psc_report: "*"$message"* && $stderr != *$'\n'* ]]
}

# damaged REPORT OLD NEW REASON: with the first OLD replaced, the error names that line.
damaged() {
    local text line
    text=$(<"$1")
    line=$(grep -nF -m1 -- "$2" "$1" | cut -d: -f1)
    printf '%s\n' "${text/"$2"/"$3"}" >bad.psc
    refused "bad.psc:$line: $4" bad.psc
}

# report_with RANKS: a report of ours whose entries come from standard input.
report_with() {
    echo '<Experiment xmlns="http://www.lrr.in.tum.de/Periscope" xmlns:psc="urn:psc:report"'
    echo "psc:version='1'><numProcs>$1</numProcs><psc:run complete='true'/>"
    cat
    echo '</Experiment>'
}

@test "the text has the verdict, the unrefined findings, the notes and the top calls" {
    psc_report "$HALO" >text
    diff "$PSC_SOURCE/tests/reports/halo.txt" text
}

@test "the text has causes, gains, gathered waits and efficiencies" {
    psc_report "$HYBRID" >text
    diff "$PSC_SOURCE/tests/reports/hybrid.txt" text
}

@test "a report that is confined to a phase says so" {
    sed 's|</psc:strategy>|&<psc:phase>solve</psc:phase>|' "$HYBRID" >phase.psc
    [[ $(psc_report phase.psc) == 'psc: 4 findings above 5% in the phase "solve";'* ]]
}

@test "the schema accepts our report and catches a wrong one" {
    xmllint --noout --schema "$PSC_SOURCE/report/psc_report.xsd" "$HALO" "$HYBRID"
    sed 's/basis="measured"/basis="guessed"/' "$HALO" >bad.psc
    run -3 xmllint --noout --schema "$PSC_SOURCE/report/psc_report.xsd" bad.psc
}

@test "JSON has the documented names" {
    to_json "$HALO"
    holds 'keys_unsorted == ["run", "findings", "efficiency", "phases", "classes", "mpi_calls", "search"]'
    holds '.run | del(.notes) == {complete: true, exit_status: 0, ranks: 2048, threads: 2, hosts: 16,
        jobs: 1, wall_seconds: 12.5, mpi_percent: 52.4, threshold: 5, leaf_agents: 16,
        high_level_agents: 4, tree_levels: 3, date: "2027-01-31", time: "19:54:27",
        directory: "/scratch/wärme & strömung", command: "mpirun -n 2048 ./solver in.dat",
        strategy: "MPI", iterations: null, phase: null, lost_ranks: []}'
    holds '.findings[0] | del(.name, .advice, .clusters, .causes, .stack) == {key: "LateSender",
        id: "7-179", severity: 31.2, confidence: 0.97, basis: "measured", seconds: 3.9, job: 0,
        gain_seconds: null, balanced_gain_seconds: null, phase: null, from_seconds: null,
        until_seconds: null, growth: null, refined: false, extent: "site", call: "MPI_Waitall",
        function: "exchange", file: "/src/halo.c", line: 41, "module": "/opt/solver", offset: null,
        ranks: [range(2047)], threads: [], parts: [], stack_share: 0.93,
        evidence: {calls: 500, mpi_seconds: 4.1, waiting_calls: 480}}'
    holds '[.findings[0].causes[] | [.share, .ranks]] == [[0.93, [2047]], [0.07, [1, 3, 5, 7]]]'
    holds '.findings[0].clusters[1] ==
        {min_severity: 6, severity: 6, max_severity: 6, seconds: 0.75, ranks: [2046]}'
    holds '[.findings[0].stack[] | [.function, .line]] == [["step", 88], ["main", 120]]'
    holds '[.findings[1].parts[] | [.call, .offset, .share]] ==
        [["MPI_Send", null, 0.3], ["MPI_Recv", 6699, 0.25]]'
    holds '.mpi_calls[1] | .size_histogram == [{min_bytes: 8, count: 1200000, seconds: 0.98}] and
        .threads[1] == {thread: 1, count: 1000000, bytes: 8000000, seconds: 0.8}'
    holds '.search == [{experiment: 1, job: 0, candidates: ["MpiTime"], requests: ["mpi time"],
        proven: ["MpiTime"]}]'
}

@test "JSON has causes, gains, threads, phases and efficiencies" {
    to_json "$HYBRID"
    holds '.run.iterations == 500 and
        (.efficiency | [.parallel, .load_balance, .communication, .omp_load_balance] ==
            [0.57, 0.6, 0.95, 0.8])'
    holds '[.phases[] | [.name, .kind, .iterations, .seconds, .efficiency.parallel]] ==
        [["start-up", "detected", null, 1.1, null], ["solve", "phase", 500, 11.2, 0.6]]'
    holds '.findings[1] | [.gain_seconds, .balanced_gain_seconds, .from_seconds, .until_seconds,
        .growth, .causes[0].stack[0].function] == [3.6, 2.7, 2, 11, 3.1, "step"]'
    holds '.findings[1].causes[0] | del(.stack) == {share: 0.93, seconds: 3.6, ranks: [1],
        threads: [], activity: "computing", call: null, function: "refine", file: "/src/mesh.c",
        line: 210, "module": null, offset: null, after: null}'
    holds '.findings[2] | [.threads, .causes[0].threads] == [[1, 2], [0]]'
    holds '.findings[3] | [.phase, .gain_seconds, (.causes[0] | .activity, .after.call, .call)] ==
        ["start-up", 0, "off_cpu", "MPI_Bcast", "MPI_Send"]'
}

@test "in JSON what was not measured is null, and a measured zero is 0" {
    to_json "$HALO"
    holds '.mpi_calls[0] | [.bytes, .size_histogram, .stack_samples] == [0, null, 64]'
    holds '.mpi_calls[1] | [.file, .line, .unclassified_seconds, .stack_samples] | all(. == null)'
    holds '.findings[2] | .refined and .stack == null and .stack_share == null'
    holds '.findings[0].causes[0] | del(.share, .ranks, .threads) | all(. == null)'
    holds '.phases == [] and (.efficiency | length == 9 and all(. == null))'
}

@test "JSON has the behaviour classes, also of Periscope's reports" {
    to_json "$HALO"
    holds '[.classes[].ranks] == [[1, range(3; 2046)], [0, 2], [2046, 2047]]'
    holds '.classes[2].findings[0] | [.key, .call, .line, .severity, .share] ==
        ["LateSender", "MPI_Waitall", 41, 6, 0.5]'
    to_json "$OLD"
    holds '[.classes[] | [.ranks, .findings[].key]] ==
        [[[1, 2, 5], "LateSender"], [[0, 3]], [[4], "LateRoot", "MpiTime"]]'
}

@test "CSV has a row per finding, quoted as in RFC 4180" {
    psc_report "$HALO" --format=CSV >table
    [[ $(grep -c $'\r$' table) == 4 && $(wc -l <table) == 4 ]]
    [[ $(sed -n 1p table) == key,id,name,severity,confidence,basis,seconds,*,advice,late_ranks,* ]]
    [[ $(sed -n 2p table) == LateSender,7-179,*,31.2,0.97,measured,3.9,,*,/src/halo.c,41,* ]]
    [[ $(sed -n 2p table) == *,0-2046,0.93,'"Give the '*' wait.","1-7:2,2047",'* ]]
}

@test "CSV adds gains, threads and the first cause behind the columns of format 1" {
    psc_report "$HYBRID" --format=csv | tr -d '\r' | sed 's/"[^"]*"/text/g' | cut -d, -f21- >table
    diff - <(head -n 4 table) <<END
late_ranks,balanced_gain_seconds,phase,from_seconds,until_seconds,growth,threads,\
cause_activity,cause_function,cause_file,cause_line,cause_seconds
,,,,,,,,,,,
1,2.7,,2,11,3.1,,computing,refine,/src/mesh.c,210,3.6
0,,,,,,1-2,computing,limiter,/src/flux.c,12,1.5
END
}

@test "CSV keeps a formula from running" {
    sed -e 's|>exchange<|>=SUM(1,"2")<|' -e 's|"/src/halo.c"|"@a;-b"|' "$HALO" >odd.psc
    psc_report odd.psc --format=csv >table
    grep -F ",\"'=SUM(1,\"\"2\"\")\",'@a;'-b,41," table
}

@test "CSV warns where its rows do not tell the whole story" {
    sed 's/complete="true"/complete="false"/' "$HALO" >partial.psc
    run -0 --separate-stderr psc_report partial.psc --format=csv
    [[ $stderr == *partial* ]]
    report_with 0 </dev/null >unseen.psc
    run -0 --separate-stderr psc_report unseen.psc --format=csv
    [[ $stderr == *"not measured"* ]]
}

@test "no format or error lets a control character through" {
    sed 's|>exchange<|>a_x001B_[2J\&#x9b;b<|' "$HALO" >odd.psc
    for format in text json csv; do psc_report odd.psc --format=$format; done >all
    psc_report $'\e[2J.psc' 2>>all || true
    run ! env LC_ALL=C grep $'\e\\|\xc2\x9b' all
    [[ $(grep -cF '[2J' all) == 12 ]]
    to_json odd.psc
    holds '.findings[0].function == "a\u001b[2J\u009bb"'
}

@test "a Periscope 1.5 report gets keys, calls, seconds, advice and our order" {
    to_json "$OLD"
    holds '[.findings[:3][] | [.key, .call, .line, .ranks, .seconds]] == [
        ["LateSender", null, 80, [1, 2, 5], null], ["LateRoot", "MPI_Bcast", 52, [4], 0.25],
        ["MpiTime", "MPI_Bcast", 52, [4], 0.3]]'
    holds '.findings[1] | .evidence == {call_seconds: 0.3, late_seconds: 0.25, phase_seconds: 2}
        and (.advice | test("root"))'
    holds '.run | .complete and .ranks == 6 and .exit_status == null and .wall_seconds == null'
}

@test "Periscope's OpenMP properties keep their construct and threads" {
    to_json "$OLD"
    holds '[.findings[].threads] == [[], [], [], [0]]'
    holds '.findings[3] | [.call, .line, .ranks, .seconds] == ["omp parallel", 9, [0], null]'
    sed -e 's|<execObj process="0" thread="0"/>|&<execObj process="0" thread="3"/>|' \
        -e 's/Load Imbalance in parallel region/Something else/' "$OLD" >threads.psc
    to_json threads.psc
    holds '.findings[3] | [.key, .ranks, .threads] == [null, [0], [0, 3]]'
}

@test "a Periscope 2 report is read, and its times are not taken for seconds" {
    to_json "$PSC_SOURCE/tests/reports/periscope-2.psc"
    holds '.findings[0] | [.key, .id, .call, .file, .line, .severity, .seconds, .evidence.call_time] ==
        ["WaitAtNxN", "7-295", "MPI_Allreduce", "wave.c", 64, 20, null, 5e8]'
}

@test "a Periscope report without properties found nothing" {
    sed '/<property/,/<\/property>/d' "$OLD" >empty.psc
    [[ $(psc_report empty.psc) == "psc: nothing found (6 ranks)" ]]
}

@test "a report reads the same however an editor saved it" {
    psc_report "$HALO" --format=json >expected
    sed 's/$/\r/' "$HALO" >crlf.psc
    sed $'1s/^/\xef\xbb\xbf/' "$HALO" >bom.psc
    xmllint --encode UTF-16 "$HALO" >utf16.psc
    xmllint --encode ISO-8859-1 "$HALO" >latin1.psc
    xmllint --noblanks "$HALO" >one-line.psc
    sed -e 's/psc:\([a-z_]*[ =>]\)/p:\1/g' -e 's/xmlns:psc/xmlns:p/' "$HALO" >prefix.psc
    sed -e 's/<severity>/&\n  /' -e 's/due to /due to\n    /' "$HALO" >wrapped.psc
    sed 's|>exchange<|><![CDATA[exch]]><!-- ? -->ange<|' "$HALO" >cdata.psc
    for variant in *.psc; do
        psc_report "$variant" --format=json | cmp expected -
    done
    psc_report - --format=json <"$HALO" | cmp expected -
    sed $'s/late root/late\xc2\xa0root/' "$OLD" >nbsp.psc
    to_json nbsp.psc
    holds '.findings[1].key == "LateRoot"'
}

@test "a damaged report is refused with its file, line and reason" {
    damaged "$HALO" '31.2<' '31,2<' 'severity: "31,2" is not a number; write a decimal point'
    damaged "$HALO" '31.2<' '-4<' 'severity: is negative'
    damaged "$HALO" '31.2<' '1e999<' 'severity: 1e999 is too large'
    damaged "$HALO" '31.2<' '3<b/>1<' 'severity: holds an element'
    damaged "$HALO" '0.97<' '97<' 'confidence: is not between 0 and 1'
    damaged "$HALO" '</severity>' '</severity><severity>2</severity>' 'severity: appears twice'
    damaged "$HALO" '</severity>' '</sever>' 'damaged XML: Opening and ending tag mismatch'
    damaged "$HALO" 'RFL="41"' 'RFL="4l"' 'RFL: "4l" is not a whole number'
    damaged "$HALO" '0-2046' '2046-0' 'ranks: the range 2046-0 runs backwards'
    damaged "$HALO" 'hosts=' 'hoots=' 'hoots: does not belong here'
    damaged "$HALO" 'extent="site"' 'extent="all"' 'extent: "all" is not one of: site, function, run'
    damaged "$HALO" 'wärme' $'w\xe4rme' 'damaged XML: Input is not proper UTF-8'
    damaged "$OLD" 'process="4"' 'rank="4"' 'execObj: process is missing'
    damaged "$OLD" 'thread="0"' 'thread="-1"' 'thread: "-1" is not a whole number'
    damaged "$HYBRID" '"off_cpu"' '"idle"' 'activity: "idle" is not one of: computing, off_cpu, mpi,'
    damaged "$OLD" '>300000<' '>long<' 'CallTime: "long" is not a number'
    sed 's/UTF-8/US-ASCII/' "$HALO" >bad.psc
    refused 'bad.psc:8: a character is not in the encoding that the file declares' bad.psc
    sed 's/property/Property/' "$OLD" >bad.psc
    refused 'bad.psc:11: Property: is neither a property nor part of the header' bad.psc
    sed '/<severity>/d' "$OLD" >bad.psc
    refused 'bad.psc:11: property: severity is missing' bad.psc
    head -n 17 "$HALO" >bad.psc
    refused 'bad.psc:18: the file is cut off inside <context>' bad.psc
}

@test "the line of an error is right far down a long report" {
    { seq 70000 | sed 's|.*|<psc:mpi_call/>|' && echo '<psc:mpi_call count="x"/>'; } |
        report_with 1 >bad.psc
    refused 'bad.psc:70003: count:' bad.psc
}

@test "what is no report is called that" {
    touch empty.psc
    to_json "$HALO"
    echo '<html/>' >page.psc
    refused 'missing.psc: No such file' missing.psc
    refused '.: Is a directory' .
    refused 'empty.psc:1: the file is empty' empty.psc
    refused 'report.json:1: not a report: the file is not XML' report.json
    refused 'page.psc:1: not a report: <html>' page.psc
    refused 'not a report' /dev/zero
}

@test "a newer format asks for a newer psc" {
    damaged "$HALO" 'psc:version="1"' 'psc:version="3"' \
        'the report has format 3, and this psc reads up to 2; use a newer psc'
}

# Opening the pipe would block, and so fail the test.
@test "no DTD, entity or path that a report names is opened" {
    mkfifo pipe
    sed "1a<!DOCTYPE Experiment SYSTEM '$PWD/pipe'>" "$HALO" >dtd.psc
    refused 'dtd.psc:2: a report has no DOCTYPE' dtd.psc
    sed -e "1a<!DOCTYPE Experiment [<!ENTITY e SYSTEM '$PWD/pipe'>]>" -e 's/>exchange</>\&e;</' \
        "$HALO" >entity.psc
    refused 'entity.psc:2: a report has no DOCTYPE' entity.psc
    sed -e "s#heat.f90\|./heat.sir\|/run/heat\|psc_properties.xsd#$PWD/pipe#" \
        -e "s#<rev>#<i:include xmlns:i='http://www.w3.org/2001/XInclude' href='$PWD/pipe'/>&#" \
        "$OLD" >paths.psc
    timeout 20 psc_report paths.psc >text
    grep -F 'pipe:52' text
}

@test "absurd sizes are refused" {
    damaged "$HALO" '>2048<' '>2000000000<' 'numProcs: 2000000000 is above the limit of 16777216'
    damaged "$HALO" '0-2046' '0-4000000000' 'ranks: rank 4000000000 is above the limit'
    damaged "$OLD" 'process="4"' 'process="16777216"' 'process: "16777216" is not a whole number'
    truncate -s 513M big.psc
    refused 'larger than the limit of 512 MiB' big.psc
    printf '<a>%.0s' {1..40} | report_with 1 >deep.psc
    refused 'deeper than the limit' deep.psc
    echo "<a $(seq -f 'a%g=""' 100000)/>" | report_with 1 >wide.psc
    refused 'longer than the limit' wide.psc
    sed "/<psc:cause share=\"0.93\">/i$(
        printf '<psc:cause><psc:ranks>0,16777215</psc:ranks></psc:cause>%.0s' {1..300}
    )" "$HALO" >sparse.psc
    refused 'the rank sets together span more than the limit' sparse.psc
}

@test "a million ranks and ten thousand call sites are shown whole" {
    sed -e 's/>2048</>1048576</' -e 's/>0-2046</>1-1048575:2</' "$HALO" >wide.psc
    psc_report wide.psc >text
    grep -F 'ranks 1,3,...,1048575' text
    to_json wide.psc
    jq -e '.findings[0].ranks == [range(1; 1048576; 2)]' report.json
    seq -f '<psc:mpi_call count="1" line="%g"/>' 10000 | report_with 1 >long.psc
    [[ $(psc_report long.psc | tail -n 1) == '9,985 more call sites with --format=json' ]]
    to_json long.psc
    holds '[.mpi_calls[].line] == [range(1; 10001)]'
}

@test "a bad command line gets the cause and the nearest word" {
    refused "unknown option '--fromat'; did you mean '--format'?" "$HALO" --fromat=json
    refused "unknown option '--zebra'; choose from --format, --output" "$HALO" --zebra
    refused "unknown format 'jsno'; did you mean 'json'?" "$HALO" --format jsno
    refused "unknown format 'pdf'; choose from text, json, csv" "$HALO" --format=pdf
    refused '--format' "$HALO" --format
    refused '--output needs a path' "$HALO" --output=
    refused 'no report given'
    refused 'one report at a time' "$HALO" "$OLD"
    cp "$HALO" ./-dash.psc
    psc_report -- -dash.psc >text
    diff "$PSC_SOURCE/tests/reports/halo.txt" text
}

@test "--help has examples, and --version the version" {
    run -0 psc_report --help
    [[ $output == *Examples:*--format=json* ]]
    run -0 psc_report --version
    [[ $output =~ ^psc_report\ [0-9]+\.[0-9]+ ]]
}

@test "--output keeps a file's mode, and follows links without replacing them" {
    mkdir 'a földer'
    ln -s 'new' 'a földer/link'
    ln -s 'a földer/link' outer
    psc_report "$OLD" --output=outer
    chmod 640 'a földer/new'
    LC_ALL=C psc_report "$HALO" --output 'a földer/link'
    [[ -L outer && -L 'a földer/link' && $(stat -c %a 'a földer/new') == 640 ]]
    [[ $(ls -A 'a földer') == $'link\nnew' ]]
    diff "$PSC_SOURCE/tests/reports/halo.txt" outer
}

@test "--output writes into a pipe or an open file, and leaves it in place" {
    local line
    mkfifo pipe
    refused 'cannot write pipe: nothing reads from it' "$HALO" --output=pipe
    exec 7<>pipe
    psc_report "$HALO" --output=pipe
    read -r -t 20 line <&7
    [[ -p pipe && $line == 'psc: 2 findings'* ]]
    echo earlier >log
    psc_report "$HALO" --output=/dev/fd/8 8>>log
    [[ $(<log) == $'earlier\npsc: 2 findings'* ]]
}

@test "--output never replaces the report itself" {
    cp "$HALO" run.psc
    ln -s run.psc alias
    refused 'would overwrite the report' run.psc --output=alias
    cmp "$HALO" run.psc
}

@test "a failed write is an error, keeps the old file and leaves no other" {
    mkdir folder
    echo old >folder/out
    run -2 bash -c 'ulimit -f 1 && psc_report "$@"' - "$HALO" --format=json --output=folder/out
    [[ $output == 'psc_report: cannot write folder/out: File too large' ]]
    [[ $(ls -A folder) == out && $(<folder/out) == old ]]
    refused 'cannot write none/out: No such file' "$HALO" --output=none/out
    refused 'cannot write folder: Is a directory' "$HALO" --output=folder
    for format in text json csv; do
        run -2 bash -c 'psc_report "$@" >/dev/full' - "$HALO" --format=$format
        [[ $output == 'psc_report: cannot write to standard output: No space left on device' ]]
    done
}
