"""Prints the results."""

from statistics import median

from runs import BARE, PSC, Case, Result


def print_row(*cells: str) -> None:
    print(f"{cells[0]:<24}{cells[1]:<10}" + "".join(f"{cell:>18}" for cell in cells[2:]))


def print_header() -> None:
    print_row("case", "tool", "time", "added", "/ cheapest peer", "peak MB a rank")


def cheapest_peer(case: Case, times: dict[str, float]) -> float | None:
    """The time that it adds, if any does."""
    cheapest = min((times[peer] - times[BARE] for peer in case.peers), default=0.0)
    return cheapest if cheapest > 0 else None


def print_target(case: Case, times: dict[str, float]) -> None:
    """By the fastest rounds: where the cores change speed, medians fall into different states."""
    limit = case.target_nanoseconds
    if case.target_share:
        cheapest = cheapest_peer(case, times)
        if not cheapest:
            print(f"  target: {case.target_share} of the cheapest peer, but none was measured")
            return
        limit = case.target_share * cheapest
    if limit:
        verdict = "met" if times[PSC] - times[BARE] <= limit else "missed"
        print(f"  target: at most {limit:.0f} ns added to the fastest round: {verdict}")


def print_case(case: Case, results: dict[str, list[Result]]) -> None:
    middle = {tool: median(r.time for r in runs) for tool, runs in results.items()}
    least = {tool: min(r.time for r in runs) for tool, runs in results.items()}
    memory = {tool: median(r.megabytes for r in runs) for tool, runs in results.items()}

    def share_of_cheapest(tool: str, times: dict[str, float]) -> str:
        cheapest = cheapest_peer(case, times)
        return f"{(times[tool] - times[BARE]) / cheapest:.2f}" if cheapest else "-"

    print()
    title = f"{case.name}, {'ns' if case.is_pattern else 'ms'}"
    print_row(title, BARE, f"{middle[BARE]:.0f} ({least[BARE]:.0f})", "", "", f"{memory[BARE]:.1f}")
    for tool in [PSC, *case.peers]:
        print_row(
            "",
            tool,
            f"{middle[tool]:.0f} ({least[tool]:.0f})",
            f"{middle[tool] - middle[BARE]:+.0f} ({least[tool] - least[BARE]:+.0f})",
            f"{share_of_cheapest(tool, middle)} ({share_of_cheapest(tool, least)})",
            f"{memory[tool] - memory[BARE]:+.1f}",
        )
    if not case.is_pattern:
        delays = [r.after_exit for r in results[PSC]]
        print_row("  exit to diagnosis, ms", PSC, f"{median(delays):.0f} ({min(delays):.0f})")
    if case.remark:
        print(f"  {case.remark}")
    print_target(case, least)
