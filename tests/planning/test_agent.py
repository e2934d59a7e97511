"""The embedded agent learns the courier's actions by experiment, and plans with them."""

from conceptlearn.planning import read_domain, read_problem
from examples import acting_agent
from tests.planning.conftest import EXAMPLES


def test_the_agent_learns_the_true_actions():
    truth = read_domain(EXAMPLES / "courier.pddl")
    agent = acting_agent.Agent(read_domain(EXAMPLES / "courier.pddl", bodies=False))
    agent.explore(acting_agent.World(read_problem(EXAMPLES / "courier-2.pddl", truth)))
    for name, learned in agent.domain().actions.items():
        true = truth.actions[name]
        assert (set(learned.adds), set(learned.deletes)) == (set(true.adds), set(true.deletes))
        assert set(map(str, set(learned.needs) ^ set(true.needs))) <= {"road(?to, ?from)"}


def test_the_agent_fails_at_first_and_ends_by_planning_correctly(capsys):
    acting_agent.main()
    told = capsys.readouterr().out
    assert "it fails" in told
    assert told.splitlines()[-1].startswith("Every parcel of a new town is delivered")
