"""Traces as JSON Lines: each line holds a state, the step tried in it, or both."""

import json
import re

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Domain
from conceptlearn.core.traces import Observed, Trace
from conceptlearn.formats.pddl.parser import Document, SExpression
from conceptlearn.formats.pddl.recorder import Recorder
from conceptlearn.language.source import Source

_LINE = re.compile(r"\S.*")
_WORD = re.compile(r"[^\s(),]+")
MEANS_FAILURE = {"failed": True, "ok": False, "success": False}
_KEYS = {"trace", "episode", "state", "action", "args", "next", "next_state", *MEANS_FAILURE}


def logged_traces(source: Source, domain: Domain) -> list[Trace]:
    log = JsonLog(source)
    recorder, episode = Recorder(log, domain), None
    entries = [(log.entry(line), line.start()) for line in _LINE.finditer(log.text)]
    states_follow = _states_follow(log, entries)
    for entry, at in entries:
        if states_follow and entry.keys() >= {"action", "state"} and entry.keys().isdisjoint(["next", "next_state"]):
            entry["next"] = entry.pop("state")
            recorder.note("as the first line has no action, a line's state is taken as its action's result.", at)
        for key in sorted(entry.keys() - _KEYS):
            recorder.note(f"the key '{key}' is ignored.", at)
        if episode != (episode := entry.get("trace", entry.get("episode", episode))):
            recorder.end_trace()
        if "state" in entry:
            state = _state(recorder, log, entry["state"], at)
            if recorder.states[-1] not in (None, state):
                recorder.end_trace()
            recorder.states[-1] = state
        if "action" in entry:
            recorder.step(log.step(entry, at), log.has_failed(entry, at))
            if (after := entry.get("next", entry.get("next_state"))) is not None:
                recorder.states[-1] = _state(recorder, log, after, at)
        elif "state" not in entry or any(entry.get(key) == sign for key, sign in MEANS_FAILURE.items()):
            raise InputError("a line needs a 'state' or an 'action', and a failure its 'action'", log.place(at))
    recorder.end_trace()
    return recorder.traces


def _states_follow(log: "JsonLog", entries: list[tuple[dict[str, object], int]]) -> bool:
    """A log that opens with a state alone gives each action with its result, unless its first success repeats that."""
    if not entries or "action" in entries[0][0]:
        return False
    success = next((entry for entry, at in entries if "action" in entry and not log.has_failed(entry, at)), {})
    return success.get("state") != entries[0][0].get("state")


class JsonLog(Document):
    """Makes groups of JSON values, so that names are looked up as in PDDL. Each stands at the start of its line."""

    def error(self, message: str, group: SExpression, item: str | SExpression | None = None) -> InputError:
        word = str(group.items[0]) if group.items else ""
        return InputError(message, self.place(group.at + max(0, self.place(group.at).text.strip().find(word))))

    def entry(self, line: re.Match[str]) -> dict[str, object]:
        try:
            entry = json.loads(line[0], parse_int=str, parse_float=str)
        except json.JSONDecodeError as error:
            message = f"each line must be one JSON object: {error.msg.lower()}"
            raise InputError(message, self.place(line.start() + error.pos)) from None
        except RecursionError:
            entry = None
        if not isinstance(entry, dict):
            message = 'each line must be one JSON object, such as {"state": ["at box hall"], "action": "lift box"}'
            raise InputError(message, self.place(line.start()))
        return {key.lower(): value for key, value in entry.items() if value is not None}

    def phrase(self, value: object, at: int) -> SExpression:
        words = _WORD.findall(value) if isinstance(value, str) else value
        if not isinstance(words, list) or not words or not all(map(_is_name, words)):
            message = 'expected a name and its objects, as "at box hall" or ["at", "box", "hall"]'
            raise InputError(message, self.place(at))
        return SExpression(words, at)

    def phrases(self, values: object, at: int) -> list[SExpression]:
        if not isinstance(values, list):
            raise InputError('a state is a list of facts, or {"true": […], "false": […]}', self.place(at))
        return [self.phrase(value, at) for value in values]

    def step(self, entry: dict[str, object], at: int) -> SExpression:
        args = self.phrase(entry["args"], at).items if entry.get("args") else ()
        return SExpression([*self.phrase(entry["action"], at).items, *args], at)

    def has_failed(self, entry: dict[str, object], at: int) -> bool:
        for key in MEANS_FAILURE:
            if not isinstance(entry.get(key, True), bool):
                raise InputError(f"'{key}' must be true or false", self.place(at))
        return any(entry.get(key) is sign for key, sign in MEANS_FAILURE.items())


def _is_name(word: object) -> bool:
    return isinstance(word, str) and word != "" and word.isprintable()


def _state(recorder: Recorder, log: JsonLog, value: object, at: int) -> Observed:
    if isinstance(value, dict) and value.keys() <= {"true", "false"}:
        return recorder.state(log.phrases(value.get("true", []), at), log.phrases(value.get("false", []), at), True)
    return recorder.state(log.phrases(value, at), [], False)
