# Prints how the report's mpi_calls differ from the ledgers on standard input.
# The arguments are those of agrees_with_ledger in tests/guest.bash.

def key:
    (.call | rtrimstr("_c"))
    + if $detail == "by_call" then "" else " at \(.file):\(.line)" end
    + if $detail == "by_thread" then " in thread \(.thread)" else "" end;

# Bytes are null where the program leaves them unstated.
def totals:
    map(select(.call | test("^MPI_(\($excused))$") | not))
    | group_by(key)
    | INDEX(.[0] | key)
    | map_values({
        count: (map(.count) | add),
        bytes: (if any(.bytes == -1) then null else map(.bytes) | add end)
    });

def per_thread:
    if $detail == "by_thread" then . + ((.threads // [])[] // {thread: 0}) else . end;

# That the monitor wraps all that it should is a test of its own. It only watches what frees a handle.
(INDEX($wrapped | split("\n")[]; .) | del(.MPI_Type_free, .MPI_Group_free)) as $is_wrapped
| ([inputs | select($is_wrapped[.call])] | totals) as $said
| $report[0].mpi_calls as $rows
| ($rows | map(per_thread) | totals) as $reported
| (select($said == {}) | "the ledgers are empty"),
  ($rows | group_by([.job, .call, .function, .file, .line, .module, .offset])[] | select(length > 1)
   | "\(length) rows for \(.[0] | key)"),
  (($said + $reported | keys[]) as $key
   | select($reported[$key] != ($said[$key] | .bytes //= $reported[$key].bytes))
   | "\($key): the program says \($said[$key]), the report \($reported[$key])")
