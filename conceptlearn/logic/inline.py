"""The steps that have one outcome at most. Each binds slots in place, and says whether it succeeded."""

from conceptlearn.core.conditions import compares
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.logic.arithmetic import worked_out
from conceptlearn.logic.functions import called
from conceptlearn.logic.instructions import Accept, Apply, CompareTerms
from conceptlearn.logic.unification import NESTED, Environment, checked_size, resolved, unify


def passed(step: CompareTerms | Accept, env: Environment, possibly: bool) -> bool:
    if isinstance(step, Accept):
        value = resolved(step.args[0], env)
        return possibly if value is UNKNOWN else step.accepts is None or step.accepts(value)
    left, right = worked_out(step.args[0], env), worked_out(step.args[1], env)
    if step.sign != "=":
        return possibly if left is UNKNOWN or right is UNKNOWN else compares(left, step.sign, right)
    if type(left) in NESTED or type(right) in NESTED:
        checked_size((left, right))
    return unify(left, right, env, possibly)


def applied(step: Apply, env: Environment, possibly: bool) -> bool:
    given = [resolved(arg, env) for arg in step.args[: step.inputs]]
    if UNKNOWN in given:
        return possibly and all(unify(arg, UNKNOWN, env, True) for arg in step.args[step.inputs :])
    args = called(step.name, step.function, len(step.args), given)
    return args is not None and (step.inputs == len(args) or unify(step.args[-1], args[-1], env, possibly))
