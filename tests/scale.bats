#!/usr/bin/env bats
# Small sizes of bench/scale. It checks the counts and the outliers of its report itself.
# shellcheck disable=SC2016 # jq has variables of its own
load helpers

# simulate RANKS LEAVES [OPTION...]
simulate() {
    timeout -k 5 120 "$PSC_BUILD/bench/scale" --output=. "${@:3}" "$1/$2" >figures
    cat figures >&2
    psc_report "scale-$1.psc" --format=json >report.json
}

@test "simulated ranks are reported alike under any tree, and fall into their planted classes" {
    simulate 2048 1
    mv report.json one_leaf.json
    simulate 2048 24 --maxfan=3
    grep -F '2,048 simulated ranks, 24 leaves, 11 relays, 4 levels: the outliers are named' figures
    for part in 'rank sets' 'first calls and claims' 'the rest' 'peak memory of the root'; do
        grep -E "^ +$part +[0-9.]+ [kM]B$" figures
    done
    xmllint --noout --schema "$PSC_SOURCE/report/psc_report.xsd" scale-2048.psc
    diff <(jq 'del(.run, .search)' one_leaf.json) <(jq 'del(.run, .search)' report.json)
    holds '[292, 876, 1460] as $starved | [585, 1169, 1753] as $slow | [.classes[].ranks]
        == [[range(0; 2048; 2)] - $starved, [range(1; 2048; 2)] - $slow, $starved, $slow]'
    psc_report scale-2048.psc | grep -Fx 'C. ranks 292,876,1460'
}

@test "--dontcluster keeps the first ranks apart, and says that it merged the others" {
    simulate 2048 8 --dontcluster
    holds '[.findings[] | select(.key == "LateSender") | .ranks] | sort
        == [range(1024) | [.]] + [[range(1024; 2048)]]'
    holds '.run.notes | any(test("--dontcluster keeps ranks 0-1023 apart"))'
}

@test "a size that is none is refused" {
    for size in 4096 4096/0 8/2 64/65 many/few; do
        run -1 "$PSC_BUILD/bench/scale" --output=. "$size"
        [[ $output == "scale: \"$size\" is not RANKS/LEAVES"* ]]
    done
}
