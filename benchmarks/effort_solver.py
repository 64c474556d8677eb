"""Times the effort solver beside SciPy's SLSQP, and `watchglass assess` on designs of several sizes, in CPU seconds.

Run with `OMP_NUM_THREADS=1 python -m benchmarks.effort_solver`. It exits with 1 if a target is missed.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from scipy.optimize import minimize

from watchglass import solve_effort
from watchglass.studies.effort.assess.design import EffortCurve
from watchglass.studies.effort.assess.inputs import production_of
from watchglass.studies.effort.model.equilibrium import Problem, equilibrium

GAP = 0.5


def random_problem(dimensions, seed):
    """The arguments of `solve_effort`: all three families, with half of the dimensions evaluated."""
    rng = np.random.default_rng(seed)
    curves = [
        {"family": family, "a": rng.uniform(0.5, 2)}
        | ({"p": rng.uniform(0.3, 0.7)} if family == "power" else {"b": rng.uniform(0.3, 2)})
        for family in rng.choice(["power", "log", "saturating"], dimensions).tolist()
    ]
    rewards = rng.uniform(0.1, 2, dimensions) * (np.arange(dimensions) % 2)
    return rng.uniform(0.1, 1, dimensions), rewards, GAP, float(dimensions), curves


def slsqp(weights, budget, curves, tolerance=1e-12, exponent=2):
    """The best efforts by the general optimiser, with exact gradients. It shares no code with the solver.

    It moves x, where effort is x ** exponent. Square roots suit it far better than the efforts themselves.
    """
    a, k = np.array([[each["a"], each.get("p") or each["b"]] for each in curves]).T
    power, log = (np.array([each["family"] == family for each in curves]) for family in ("power", "log"))
    p = np.where(power, k, 1)

    def stretch(x):
        return exponent * x ** (exponent - 1)

    def cost(x):
        e = x**exponent
        quality = np.where(power, e**p, np.where(log, np.log1p(k * e), -np.expm1(-k * e)))
        slope = k * np.where(power, e ** (p - 1), np.where(log, 1 / (1 + k * e), np.exp(-k * e)))
        return -(weights * a) @ quality, -weights * a * slope * stretch(x)

    found = minimize(
        cost,
        np.full(len(a), (budget / len(a)) ** (1 / exponent)),
        jac=True,
        method="SLSQP",
        bounds=[(1e-8, budget ** (1 / exponent))] * len(a),
        constraints={"type": "eq", "fun": lambda x: (x**exponent).sum() - budget, "jac": stretch},
        options={"ftol": tolerance, "maxiter": 1000},
    )
    return found.x**exponent


def seconds(call, repeats):
    return np.median(timeit.repeat(call, timer=time.process_time, number=1, repeat=repeats))


def side_by_side(seed):
    """Each method finds the agent's efforts and the first best. Gives our two times, and SLSQP's times and errors."""
    true, rewards, gap, budget, curves = problem = random_problem(100, seed)
    public = partial(solve_effort, *problem, reward_scale="as_given")
    exact, arrays = (
        [public().agent_effort, public().first_best_effort],
        production_of([EffortCurve(**g) for g in curves]),
    )

    def alone():
        return equilibrium(Problem(true, rewards, gap, replace(arrays), budget, "as_given"))  # With nothing cached.

    def general(exponent):
        """At the loosest tolerance that comes within 0.0001 of the answer, or else at the one that comes closest."""
        tries = []
        for tolerance in 1e-8, 1e-10, 1e-12, 1e-14:
            start = time.process_time()
            found = [slsqp(v, budget, curves, tolerance, exponent) for v in (gap * rewards + (1 - gap) * true, true)]
            tries.append((time.process_time() - start, np.abs(np.subtract(found, exact)).max()))
            if tries[-1][1] <= 1e-4:
                break
        return min(tries, key=lambda each: each[1])

    return seconds(alone, 50), seconds(public, 50), *general(1), *general(2)


def beside_slsqp():
    alone, public, plain, plain_error, tuned, tuned_error = np.array([side_by_side(seed) for seed in range(20)]).T
    print(f"100 dimensions: solver {np.median(alone) * 1e3:.2f} ms, solve_effort {np.median(public) * 1e3:.2f} ms")
    for name, taken, error in ("efforts", plain, plain_error), ("square roots", tuned, tuned_error):
        print(
            f"SLSQP on {name}: {np.median(taken) * 1e3:.0f} ms, within 0.0001 in {(error <= 1e-4).sum()} of 20; "
            f"{np.median(taken / alone):.0f} times the solver, {np.median(taken / public):.0f} times solve_effort"
        )
    return min(np.median(plain / public), np.median(tuned / alone)) >= 100


def growth():
    each = {}
    for size in (100, 1000, 10_000):
        taken = np.median([seconds(partial(solve_effort, *random_problem(size, seed)), 9) for seed in range(5)])
        each[size] = taken / size
        print(f"{size} dimensions: {taken * 1e3:.2f} ms, {each[size] * 1e6:.1f} µs a dimension")
    return each[10_000] <= 1.5 * each[1000]


def design(size):
    true, rewards, gap, budget, curves = random_problem(size, 0)
    rows = enumerate(zip(true.tolist(), rewards.tolist(), curves, strict=True))
    dimensions = [{"name": f"d{at}", "true_weight": w, "reward_weight": r, "production": g} for at, (w, r, g) in rows]
    return {"alignment_gap": gap, "budget": budget, "evaluation_budget": size // 2, "dimensions": dimensions}


def time_command(label, *arguments):
    command = [Path(sys.executable).with_name("watchglass"), "assess", *arguments]
    _, status, used = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    print(f"assess, {label}: {used.ru_utime + used.ru_stime:.1f} s")


def commands(folder):
    time_command("coding_agent", "coding_agent")
    time_command("coding_agent --html", "coding_agent", "--html", folder / "page.html")
    file, manipulation = folder / "design.yaml", {"manipulation": {"gamma": 10, "tau": 50_000}}
    for size, more in (30, {}), (1000, {}), (10_000, {}), (10_000, manipulation):
        file.write_text(yaml.safe_dump(design(size) | more))
        time_command(f"{size} dimensions{' and manipulation' * bool(more)}", file)


if __name__ == "__main__":
    met = [beside_slsqp(), growth()]
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
    sys.exit(not all(met))
