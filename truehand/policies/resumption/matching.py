"""Lays the records of earlier runs over the job as it is now."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, dropwhile

from truehand.model.outcome import Identity, RowIdentity
from truehand.policies.resumption.identity import Action, Id, Level, Loop, Node, Role, Row, row_levels, total
from truehand.policies.resumption.records import Past, Record, State


@dataclass(slots=True)
class Decision:
    done: dict[Id, Record] = field(default_factory=dict)
    """The steps, rows and loops to skip, each with the record that stands for it."""
    branches: dict[Id, int] = field(default_factory=dict)
    """The choices that must go the way they went, because an effect was done there."""
    held: dict[Id, Record] = field(default_factory=dict)
    """The rows that can be neither skipped nor run, each with the effect that stands in the way."""
    sent: dict[Id, Record] = field(default_factory=dict)
    """The effects to do that an earlier run sent without success."""
    unclear: str | None = None
    """Why nothing may be sent."""


def decide(job: Sequence[Node], runs: Sequence[Sequence[Record]]) -> Decision:
    """`runs` are all the runs of the chain, oldest first, each with its records in order."""
    acted = (each for run in reversed(runs) for each in reversed(run) if each.state != State.UNSENT)
    matching = _Matching(next(acted, None))
    matching.lay(Level(job, ()), [Past.of(run) for run in runs])
    unclear = matching.decision.unclear or matching.doubt_about_lost()
    return Decision(unclear=unclear) if unclear else matching.decision


@dataclass(slots=True, eq=False)
class _PlannedRow:
    loop: Id
    row: Row
    level: Level
    pasts: list[Past] = field(default_factory=list)

    @property
    def ended(self) -> Record | None:
        return self.pasts[-1].ended if self.pasts and self.pasts[-1].finished else None

    @property
    def passed_over(self) -> bool:
        return any(past.ended and past.ended.passed_over for past in self.pasts)

    def effect_keys(self) -> Counter[str]:
        return Counter(each.key for each in self.level.identities().values() if each.effect)


class _Matching:
    def __init__(self, last: Record | None) -> None:
        self.decision = Decision()
        self._last = last
        """The screen is as this left it."""
        self._to_send: set[str] = set()
        self._lost: list[Record] = []
        self._removed: list[list[Record]] = []
        """The effects of each step or row that has left a list which has not changed in any other way."""

    def doubt_about_lost(self) -> str | None:
        moved = [
            each
            for effects in self._removed
            if all(effect.identity.key in self._to_send for effect in effects)
            for each in effects
        ]
        lost = next((each for each in (*self._lost, *moved) if not each.repeatable), None)
        if lost is None or not self._to_send:
            return None
        return (
            f"An earlier run did {lost.label}, and the job no longer has that step with those values. "
            "A step that would now be sent may be the same one, edited."
        )

    def lay(self, level: Level, pasts: Sequence[Past]) -> None:
        identities = level.own_identities()
        matched = self._match_effects(level, identities, pasts)
        rows = self._match_rows(level, identities, pasts)
        retried = {each.loop for each in rows if each.passed_over}
        begun = [each.loop for each in rows if any(any(past.effects()) for past in each.pasts)]
        self._hold(level, rows)
        rows = [each for each in rows if each.row.id not in self.decision.held]
        open_loops = {each.loop for each in rows if not each.ended}
        self._reopen(level, matched, open_loops & retried)
        self._forget(level, matched, open_loops)
        self._check_order(level, matched, pasts)
        if level.rows and not begun:
            self._check_half_done(level, matched)
        self._take_branches(level, [*matched, *begun])
        ways = self.decision.branches
        pending = {
            each
            for each in (*level.effects, *open_loops)
            if each not in matched and all(ways.get(choice, way) == way for choice, way in level.ways[each])
        }
        self._to_send |= {identities[each].key for each in level.effects if each in pending}
        sent = {(e.identity.key, e.identity.nth): e for p in pasts for e in p.steps if e.state == State.SENT}
        for each in pending.intersection(level.effects):
            if record := sent.get((identities[each].key, identities[each].nth)):
                self.decision.sent[each] = record
        submits = {each.loop: each.ended for each in rows if each.ended and each.loop not in open_loops}
        again = self._skip(level, identities, matched | submits, pending, pasts)
        for each in rows:
            untaken = not (each.ended or each.loop in pending)
            if untaken or each.loop in again or each.loop in self.decision.done:
                continue
            if each.ended:
                self.decision.done[each.row.id] = each.ended
                self._note_effects_of_finished(each)
            else:
                self.lay(each.level, each.pasts)

    def _unclear(self, why: str) -> None:
        self.decision.unclear = self.decision.unclear or why

    def _hold(self, level: Level, rows: Sequence[_PlannedRow]) -> None:
        disturbed = False
        for each in (each for each in rows if not each.ended):
            loop = level.nodes[each.loop]
            if each.pasts and (each.passed_over or (isinstance(loop, Loop) and loop.goes_on)):
                left_open = not (disturbed or each.passed_over) and self._last in each.pasts[-1].trail
                if obstacle := _obstacle(each, left_open=left_open):
                    self.decision.held[each.row.id] = obstacle
                    continue
            disturbed = True

    def _reopen(self, level: Level, matched: dict[Id, Record], retried: set[Id]) -> None:
        """What came after a loop, such as saving, was done without the rows that are now tried again."""
        after = list(dropwhile(lambda each: each not in retried, level.nodes))
        for each in level.actions(each for each in after if each in matched):
            if each.repeatable:
                del matched[each.id]
            elif each.role == Role.ACTS:
                self._unclear(
                    f"An earlier run did {matched[each.id].label} without the rows that had failed. "
                    "Give that step `repeatable: true` to do it again after them."
                )

    def _lose(self, effects: list[Record], *, only_removed: bool) -> None:
        if only_removed:
            self._removed.append(effects)
        else:
            self._lost += effects

    def _match_effects(
        self, level: Level, identities: dict[Id, Identity], pasts: Sequence[Past]
    ) -> dict[Id, Record]:
        free: dict[str, list[Id]] = defaultdict(list)
        for each in level.effects:
            free[identities[each].key].append(each)
        records = [each for past in pasts for each in past.steps if each.identity.effect]
        done = [each for each in records if each.state == State.DONE]
        # What a restarted program forgot has been done again, and the later record is the one that counts.
        redone = {(each.identity.key, each.identity.nth): each for each in done}
        done = [e for e in done if not e.forgotten or redone[e.identity.key, e.identity.nth] is e]
        counts = Counter(each.identity.key for each in done)
        all_done = {key for key, planned in free.items() if len(planned) <= counts[key]}
        matched: dict[Id, Record] = {}
        lost = []
        for record in done:
            was, twins = record.identity, free[record.identity.key]
            placed = [each for each in twins if identities[each].after == was.after]
            exact = [each for each in placed if identities[each].nth == was.nth]
            if fitting := exact or placed or (twins if was.key in all_done else []):
                matched[fitting[0]] = record
                twins.remove(fitting[0])
            elif twins:
                self._unclear(_which_one(record))
            else:
                lost.append(record)
        gone = {(e.identity.among, e.identity.key, e.identity.nth) for e in records}
        planned = {(identities[each].key, identities[each].nth) for each in level.effects}
        for record in lost:
            then = record.identity.among
            missing = [key for among, key, nth in gone if among == then and (key, nth) not in planned]
            only_removed = total([level.among, *missing]) == then
            self._lose([record], only_removed=only_removed)
        passed_over = {(e.identity.key, e.identity.after) for e in records if e.state != State.DONE}
        for each, record in matched.items():
            # Two done effects were neighbours, and each has been matched with a different pair of that look.
            before = identities.get(level.before[each])
            if (
                before
                and level.before[each] not in matched
                and identities[each].after == record.identity.after
                and counts[before.key]
                and (before.key, before.after) not in passed_over
            ):
                self._unclear(_which_one(next(e for e in done if e.identity.key == before.key)))
        return matched

    def _match_rows(
        self, level: Level, identities: dict[Id, Identity], pasts: Sequence[Past]
    ) -> list[_PlannedRow]:
        rows = [
            _PlannedRow(node.id, row, inner)
            for node in level.nodes.values()
            if isinstance(node, Loop)
            for row, inner in row_levels(identities[node.id], node.rows)
        ]
        index: dict[tuple[str, str], list[_PlannedRow]] = defaultdict(list)
        for each in reversed(rows):
            own = each.level.rows[-1]
            index[own.under, own.content].append(each)
            index[own.under, own.body].append(each)
        unmatched: list[tuple[RowIdentity, Past]] = []
        for run in pasts:
            taken: set[_PlannedRow] = set()
            for (_, was), past in run.inner.items():
                if found := _find_row(was, past, index, taken):
                    found.pasts.append(past)
                    taken.add(found)
                else:
                    unmatched.append((was, past))
        missing: dict[str, set[tuple[str, int]]] = defaultdict(set)
        for was, _ in unmatched:
            missing[was.among].add((was.content, was.nth))
        totals = {(each.level.rows[-1].under, each.level.rows[-1].among) for each in rows}
        gone = {then: total(content for content, _ in each) for then, each in missing.items()}
        for was, past in unmatched:
            only_removed = any(
                under == was.under and total([now, gone[was.among]]) == was.among for under, now in totals
            )
            self._lose(list(past.effects()), only_removed=only_removed)
        return rows

    def _note_effects_of_finished(self, planned: _PlannedRow) -> None:
        """So that the caller can check the values that it alone knows."""
        records = {each.identity.key: each for past in planned.pasts for each in past.effects()}
        for each, identity in planned.level.identities().items():
            if identity.effect and identity.key in records:
                self.decision.done[each] = records[identity.key]

    def _forget(self, level: Level, matched: dict[Id, Record], open_loops: set[Id]) -> None:
        """A restarted program has forgotten what prepared it for a loop, such as signing in."""
        loop_ahead = False
        for each, node in reversed(level.nodes.items()):
            loop_ahead |= each in open_loops
            forgotten = each in matched and matched[each].forgotten
            if loop_ahead and forgotten and isinstance(node, Action) and not node.irreversible:
                del matched[each]

    def _check_order(self, level: Level, matched: dict[Id, Record], pasts: Sequence[Past]) -> None:
        """Input that was not verified is sent again, but not once a later effect has built on it."""
        settled = {(record.identity.key, record.identity.nth) for record in matched.values()}
        repeatable = {level.keys[each.id] for each in level.actions(level.effects) if each.repeatable}
        for past in pasts:
            own, went_on = set(past.steps), False
            for record in reversed(past.trail):
                was = record.identity
                doubtful = record in own and was.effect and record.state == State.SENT
                harmless = record.repeatable or was.key in repeatable or (was.key, was.nth) in settled
                if doubtful and went_on and not harmless:
                    self._unclear(
                        f"An earlier run sent {record.label} and went on, but nothing verified that step. "
                        "It can neither be skipped nor be sent again."
                    )
                went_on |= was.effect and record.state == State.DONE

    def _check_half_done(self, level: Level, matched: dict[Id, Record]) -> None:
        """The clicks that a row got through may have paid, or only have led to a form that is gone."""
        on_screen = [each for each in level.actions(level.effects) if each.role == Role.ACTS]
        done = [each for each in on_screen if each.id in matched]
        if len(done) == len(on_screen) or any(each.irreversible for each in done):
            return
        for each in done:
            record = matched.pop(each.id)
            if not each.repeatable:
                self._unclear(
                    f"An earlier run left a row half done, after {record.label}. Give that step "
                    "`repeatable: true` to begin the row again, or `approved: true` to go on after it."
                )

    def _take_branches(self, level: Level, begun: Iterable[Id]) -> None:
        for each in begun:
            for choice, way in level.ways[each]:
                if self.decision.branches.setdefault(choice, way) != way:
                    self._unclear("Steps that were done are now in different branches of one `if`.")

    def _skip(
        self,
        level: Level,
        identities: dict[Id, Identity],
        submitted: dict[Id, Record],
        pending: set[Id],
        pasts: Sequence[Past],
    ) -> set[Id]:
        """Note the steps to skip, and return those whose values must be set again."""
        entered = {
            each: record for effect, record in submitted.items() for each in level.forms.get(effect, ())
        }
        again = {each for effect in pending for each in level.forms.get(effect, ())} - set(entered)
        latest = {(e.identity.key, e.identity.after, e.identity.nth): e for p in pasts for e in p.steps}
        verified: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for (key, after, _), record in latest.items():
            if record.state == State.DONE:
                verified[key, after].append(record)
        disturbed = False  # Whether anything will be sent between the last done effect and here.
        for each, node in level.nodes.items():
            records = verified[identities[each].key, identities[each].after]
            sets = bool(node.sets) if isinstance(node, Loop) else node.role == Role.SETS
            if each in entered:
                self.decision.done[each] = entered[each]
            elif sets and (disturbed or each in again):
                again.add(each)
                disturbed = True
            elif each in submitted or each in pending:
                disturbed = each in pending
                if each in submitted and isinstance(node, Action):
                    self.decision.done[each] = submitted[each]
            elif records and not disturbed and not identities[each].effect:
                self.decision.done[each] = records.pop()
            else:
                disturbed |= sets
        return again


def _find_row(
    was: RowIdentity, past: Past, index: dict[tuple[str, str], list[_PlannedRow]], taken: set[_PlannedRow]
) -> _PlannedRow | None:
    """By content, or by what its steps do if the columns have changed. Each list has its first row last."""
    effects = Counter(each.identity.key for each in past.effects())
    tried = effects + Counter(each.identity.key for each in past.attempts())

    def unfinished(key: str) -> Iterator[tuple[_PlannedRow, RowIdentity]]:
        rows = index.get((was.under, key), [])
        while rows and rows[-1].ended:
            rows.pop()
        return ((each, each.level.rows[-1]) for each in reversed(rows) if not (each.ended or each in taken))

    def candidates() -> Iterator[_PlannedRow]:
        return chain(
            (each for each, now in unfinished(was.content) if now.body == was.body),
            (each for each, _ in unfinished(was.content) if tried),
            (each for each, now in unfinished(was.body) if tried and now.columns != was.columns),
        )

    return next((e for wanted in (tried, effects) for e in candidates() if wanted <= e.effect_keys()), None)


def _obstacle(planned: _PlannedRow, *, left_open: bool) -> Record | None:
    """The effect because of which an unfinished row cannot be run. One that can is prepared for that."""
    actions = dict(_actions(planned.level))
    done = [each for past in planned.pasts for each in past.effects()]
    settled = {(each.identity.key, each.identity.nth, each.identity.rows[-1].content) for each in done}

    def harmless(record: Record) -> bool:
        action = actions.get(record.identity.key)
        return action.repeatable if action else record.repeatable

    for record in (each for past in planned.pasts for each in past.attempts()):
        was, action = record.identity, actions.get(record.identity.key)
        known = record.rejected or (was.key, was.nth, was.rows[-1].content) in settled
        if not (known or harmless(record) or (action and action.settles_doubt)):
            return record
    on_screen = [] if left_open else [each for each in done if actions[each.identity.key].role == Role.ACTS]
    if lasting := [each for each in on_screen if not harmless(each)]:
        return lasting[-1]
    for past in planned.pasts:  # The screen that those effects led to is gone, so they are done again.
        past.steps[:] = [each for each in past.steps if each not in on_screen]
    return None


def _actions(level: Level) -> Iterator[tuple[str, Action]]:
    for each, node in level.nodes.items():
        if isinstance(node, Action):
            yield level.keys[each], node
        else:
            for row in node.rows:
                yield from _actions(Level(row.steps, ()))


def _which_one(record: Record) -> str:
    return (
        f"An earlier run did {record.label}. The job has several such steps and has changed round them, "
        "so it cannot be told which were done."
    )
