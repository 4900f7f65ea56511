"""Run the solver repeatably, and stay open to Ctrl-C."""

from concurrent.futures import ThreadPoolExecutor, wait

from ortools.sat.python import cp_model

from codebooks.search._run import Reporter

SOLVED = (cp_model.OPTIMAL, cp_model.FEASIBLE)


def solve(
    model: cp_model.CpModel,
    run: Reporter,
    seconds: float,
    stage: str,
    fraction: float,
    is_quick: bool = False,
) -> tuple[cp_model.CpSolver, cp_model.CpSolverStatus]:
    """Solve within so many of the solver's deterministic seconds."""
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 1 if is_quick else 2
    solver.parameters.max_deterministic_time = seconds
    solver.parameters.random_seed = int(run.budget.rng.integers(2**31))
    solver.parameters.catch_sigint_signal = False
    if is_quick:  # preparing a small model takes longer than searching it
        solver.parameters.cp_model_presolve = False
        solver.parameters.cp_model_probing_level = 0
        solver.parameters.symmetry_level = 0
        solver.parameters.cut_level = 0
    with ThreadPoolExecutor(1) as thread:
        solving = thread.submit(solver.solve, model)
        try:
            while run.report(stage, fraction) and not wait([solving], 0.05).done:
                pass
        finally:
            # A stop sent before the solver has started is lost, so keep sending it.
            while not solving.done():
                solver.stop_search()
                wait([solving], 0.01)
    return solver, solving.result()
