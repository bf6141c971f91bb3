"""What stands before an action with consequences: the form is read again, and a person is asked once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from truehand.goals.observing import Observation, pane_id_of
from truehand.goals.pairing import bare, misplacement
from truehand.goals.planning import coverage, leftovers, peers, rivals, unaccounted
from truehand.goals.planning.contract import EVENTS, MESSAGES, Contract, Part, State, filled, in_words
from truehand.goals.planning.forms import Forms
from truehand.goals.planning.history import SETTING, Entry, History, Taken, new_items
from truehand.goals.verifier.rules import backs_out, chord_of, pressed_by
from truehand.goals.words import mentions, names, quotes, same_script, shares, terms, words_of
from truehand.model.screen import WindowKind
from truehand.model.text import label_key
from truehand.policies.file_dialogs import is_browse_button
from truehand.policies.labels import first_word_in

LASTING = ("send", "pay", "delete", "overwrite")
_MOST_SHOWN = 20


@dataclass(slots=True)
class Inspection:
    """A form, held against one part of the contract."""

    missing: list[str] = field(default_factory=list)
    """The form is not sent like this."""
    doubts: list[str] = field(default_factory=list)
    """A person may have it sent, but that is never verified."""

    @property
    def faults(self) -> list[str]:
        return [*self.missing, *self.doubts]


class Gate:
    def __init__(self, history: History, contract: Contract, forms: Forms) -> None:
        self._history, self._contract, self._forms = history, contract, forms
        self._request = contract.request
        self._inspections: dict[Taken, dict[Part, Inspection]] = {}

    async def inspect(self, taken: Taken, caution: str | None) -> Inspection:
        """Any action may turn out to have sent the form, so it is noted before each what the form held."""
        seen, last = taken.before, next(reversed(self._history.inputs), None)
        if last and self._goes_on_from(last, taken):
            taken.follows = last
        if seen and taken.window:
            windows = [w for w in seen.seen.windows if w.client == taken.client] or [taken.window]
            taken.form = await self._forms.entries(seen, windows)
        if taken.follows:
            labels = {entry.label for entry in taken.form if entry.label}
            earlier = [e for e in taken.follows.form if e.label not in labels and e not in taken.form]
            taken.form = [*earlier, *taken.form]
        taken.sends = bool(taken.effect in LASTING or caution or taken.follows) or self._seems_to_send(taken)
        parts = [
            part
            for part in self._contract.parts
            if part.kind in EVENTS and (part.status == "waiting" or (part.answers and part.by in taken.chain))
        ]
        if taken.sends and rivals.picks_a_record(taken) and len(parts) > 1:
            rows = peers.rows_left(self._contract, self._history, [*peers.picks_of(self._history), taken])
            taken.rows_to_come = [list(row) for row in rows[: len(parts) - 1]]
        found = self._inspections[taken] = {part: self._held_against(part, taken) for part in parts}
        if taken.follows:
            found |= {
                p: i for p, i in self._inspections[taken.follows].items() if p in found and not i.faults
            }
        # It serves whichever part it is ready for. If there is none, the model hears about the next.
        meant = [part for part in parts if part.form or part.kind in (*MESSAGES, "gone", "own")] or parts
        meant = [part for part in meant if part.form] or meant
        ready = [found[part] for part in meant if not found[part].faults]
        return next(iter(ready or [found[part] for part in meant]), None) or self._held_against(None, taken)

    def fault_in(self, part: Part, taken: Taken) -> str | None:
        """Why the form that this action had before it does not do for this part."""
        inspections = self._inspections.get(taken, {})
        faults = inspections.get(part, Inspection()).faults
        planned = [found.missing for each, found in inspections.items() if each.form]
        if part.own and planned and all(planned):
            faults = planned[0]
        if part.form and not taken.activates:
            faults = [f"{in_words(state.check)} was not seen." for state in part.form if not state.holds]
        return f"When it came to {taken.attempt.action}: {faults[0]}" if faults else None

    def unasked(self, part: Part, taken: Taken, said: Sequence[str]) -> str | None:
        """Why this action cannot be what the part asks for, whatever words it has brought up."""
        asked, first = self._request.in_words(part.covers), taken.chain[0]
        pressed = pressed_by(taken.case)
        if part.kind == "gone" and pressed and not self._request.leads_with(taken.label):
            leads_away = pressed.role in ("link", "tab") or (pressed.role == "button" and not taken.sends)
            if leads_away and not (taken.follows or rivals.row_of(taken) or coverage.submits(taken.label)):
                return f"It went with {taken.attempt.action}, which may only show another page."
        if any(names(asked, each.label) for each in taken.chain):
            return None
        buttons = coverage.buttons_in(first.before, first.window) if first.before and first.window else []
        # An upload control is a button that comes to show its file's name.
        files = {PurePath(each.step.get("choose_file", "")).name for each in self._history.inputs}
        better = [b for b in buttons if names(asked, b) and b not in files and not self._was_pressed(b)]
        if better and first.label:
            return f'It came with {first.attempt.action}, but the goal speaks of "{better[0]}".'
        consumed = self._dirty(first) and taken.after and not self._still_filled(first, taken.after)
        if any(each.approved or coverage.submits(each.label) for each in taken.chain):
            return None
        if (consumed or not first.label) and (
            shares(" ".join(said), asked) or not same_script(asked, said[0] if said else "")
        ):
            return None
        return f"It came with {taken.attempt.action}, which is not what the goal asks for."

    def remarks(self, taken: Taken) -> list[str]:
        """What a person must know, although it does not stand against the goal."""
        remarks = [f"The goal does not ask for {entry}." for entry in self._extras(taken)]
        earlier = (each for each in self._history.inputs if each.sends and each not in taken.chain)
        for each in (each for each in earlier if each.client == taken.client and not each.complaint):
            since = self._history.inputs[self._history.inputs.index(each) + 1 :]
            answered = any(part.by and each in part.by.chain for part in self._contract.parts)
            same = self._values(each) == self._values(taken) and (self._values(each) or not since)
            planned = any(p.form and not i.faults for p, i in self._inspections.get(taken, {}).items())
            if same and rivals.row_of(each) == rivals.row_of(taken) and not (answered and planned):
                remarks.append(f"It may do again what {each.attempt.action} has done, or may yet do.")
                break
        return remarks

    def was_allowed(self, taken: Taken, caution: str | None) -> bool:
        """Whether an earlier yes covers it: it goes on from that action, or is the plan's next row."""
        confirm = taken.case.confirm
        for each in (each for each in self._history.actions if each.approved):
            word = first_word_in(f"{taken.label} {caution or ''}", confirm)
            no_more = word is None or word == each.effect or word == first_word_in(each.label, confirm)
            if each in taken.chain and no_more and taken.effect in (None, "none", each.effect, "send"):
                return True
            fixed = [p for p, i in self._inspections.get(taken, {}).items() if p.form and not i.faults]
            shown = (
                any("{" not in part.in_words() for part in fixed) or rivals.row_of(taken) in each.rows_to_come
            )
            if shown and (each.label, each.effect, each.client) == (taken.label, taken.effect, taken.client):
                return True
        return False

    def question(self, taken: Taken, reasons: Sequence[str]) -> str:
        action, title = taken.case.action_text, taken.window.title if taken.window else ""
        lead = f"{action[0].upper()}{action[1:]}" + (
            f' in "{title}"' if title and title not in action else ""
        )
        lead += f", in the row of {', '.join(row)}" if (row := rivals.row_of(taken)) else ""
        own = self._own(taken)
        shown = [e for e in taken.form if e.value.strip() and (e.value != "not ticked" or e in own)]
        shown.sort(key=lambda entry: entry not in own)
        empty = [e.label.rstrip(":： ") for e in taken.form if e.label and not e.value.strip()]
        ready = next(
            (p for p, i in self._inspections.get(taken, {}).items() if p.form and not i.faults), None
        )
        rows = [
            ", ".join(in_words(state.check) for state in part.form)
            for part in self._contract.waiting(EVENTS)
            if ready and part is not ready and part.form and "{" not in part.in_words()
        ]
        rows += [f"the row of {', '.join(row)}" for row in taken.rows_to_come]
        earlier = [s.last.seen for s in (ready.form if ready else ()) if s.last and not s.showing]
        items = taken.case.scene.items
        chosen = [f'"{i.text}"' for i in items if "selected" in i.states and i.text and i.role != "tab"]
        sentences = [
            f"{lead}, to {taken.effect}." if taken.effect in LASTING else f"{lead}.",
            f"It has {'; '.join(map(str, shown[:_MOST_SHOWN]))}." if shown else "",
            f"Seen earlier: {'; '.join(earlier)}." if earlier else "",
            f"Left empty: {', '.join(empty[:_MOST_SHOWN])}." if shown and empty else "",
            f"Selected: {', '.join(chosen[:_MOST_SHOWN])}." if taken.effect == "delete" and chosen else "",
            *reasons,
            f"A yes also allows the same for the rest of the plan: {'; '.join(rows)}." if rows else "",
        ]
        return " ".join(filter(None, sentences))

    def _held_against(self, part: Part | None, taken: Taken) -> Inspection:
        found, facts = Inspection(), self._history.facts
        for state in self._states_for(part, taken):
            wanted = in_words(filled(state.check, facts))
            if state.last is None:
                found.doubts.append(f"The plan needs that {wanted}, and that has not been seen.")
            elif not state.holds:
                found.missing.append(f"The plan needs that {wanted}, but {state.last.seen}.")
        has_room = any(entry.kind == "field" and not entry.value for entry in taken.form)
        may_send = part and (part.kind in MESSAGES or (part.own and has_room)) and self._dirty(taken)
        if taken.sends and part and part.kind == "gone" and (row := rivals.row_of(taken)):
            target = filled(part.check, facts).target
            if not any(quotes(cell, target) for cell in row):
                found.missing.append(f'It is in the row of "{row[0]}", and not of "{target}".')
        picks = [each for each in (*self._since_sent(taken), taken) if rivals.row_of(each)]
        if part and part.kind in (*MESSAGES, "closed") and picks:
            found.doubts += filter(None, [rivals.other_row(self._request, part, picks[-1])])
        if taken.sends or may_send:
            owed = coverage.owed(self._contract, self._history, part, taken)
            lacking = [f'"{value.text}" of the goal is not in the form.' for value in owed]
            (found.missing if taken.effect in LASTING else found.doubts).extend(lacking)
            found.doubts += self._unheeded(taken)
            found.doubts += unaccounted.in_form(
                self._contract, self._history, part, self._since_sent(taken), taken
            )
            found.doubts += peers.files_left_out(self._contract, self._history, taken)
        return found

    def _states_for(self, part: Part | None, taken: Taken) -> Iterator[State]:
        """Its own, and those that come before it in the plan and belong to this program."""
        if part is None:
            return
        yield from part.form
        for other in self._contract.parts[: self._contract.parts.index(part)] if taken.sends else ():
            state = other.state
            if other.binding and state and state.last and not other.by:
                windows = [element.window for element in state.last.evidence if element.window]
                if not windows or windows[0].client == taken.client:
                    yield state

    def _unheeded(self, taken: Taken) -> Iterator[str]:
        """The form's own labels say which words of the goal are about it."""
        request, window = self._request, taken.chain[0].window
        asked, planned = (
            request.in_words(),
            {label_key(state.check.target) for state in self._contract.states},
        )
        form = [entry for entry in taken.form if window and entry.window == window.id]
        own, labels = self._own(taken), [entry.label for entry in form if entry.kind != "tick"]
        for entry in form:
            words = words_of(entry.label)
            named = bool(words) and len(bare(entry.label).encode()) > 2 and quotes(asked, bare(entry.label))
            if entry.kind == "tick" and named:
                unwanted, ticked = request.rules_out(entry.label), entry.value == "ticked"
                if ticked and unwanted:
                    yield f'The goal speaks against "{entry.label}", which is ticked.'
                elif not (ticked or unwanted or entry in own or label_key(entry.label) in planned):
                    yield f'The goal speaks of "{entry.label}", which is not ticked.'
            elif named and not entry.value.strip() and not request.rules_out(entry.label):
                tagged = any(each.kind == "added" for each in form)
                if (
                    not tagged
                    and label_key(entry.label) not in planned
                    and not names(entry.label, taken.label)
                ):
                    yield f'The goal speaks of "{entry.label}", which is empty.'
            elif entry in own and entry.kind == "field":
                yield from filter(None, [misplacement(request.text, entry.value, entry.label, labels)])
        fields = [entry.value for entry in own if entry.kind in ("field", "added")]
        for address in leftovers.made_up_addresses(self._history, fields):
            yield f'"{address}" is not in the goal, and has been read nowhere.'
        failed = {label: t for t in self._since_sent(taken) if t.attempt.sent for label in t.entered}
        yield from dict.fromkeys(t.message for t in failed.values() if t.result.reason == "read_back_differs")

    def _extras(self, taken: Taken) -> Iterator[Entry]:
        """What the model has put in that is neither the goal's, nor read for it, nor in the accepted plan."""
        checks = [filled(state.check, self._history.facts) for state in self._contract.states]
        planned = [text for check in checks for text in (check.target, check.value)]
        rows = (cell for rows in self._history.documents.values() for row in rows for cell in row)
        sources = [self._request.text, *self._history.facts.values(), *planned, *rows]
        for entry in self._own(taken):
            if entry.kind == "tick":
                known = shares(self._request.text, entry.label) or any(
                    shares(p, entry.label) for p in planned
                )
            else:
                known = all(mentions(" ".join(sources), [word]) for word in terms(entry.value))
            if not known and entry.value.strip():
                yield entry

    def _own(self, taken: Taken) -> list[Entry]:
        """The entries that the goal's own actions have set."""
        since = self._since_sent(taken)
        labels = {label_key(t.case.item.text) for t in since if t.case.item and t.attempt.changed}
        labels |= {label_key(label) for each in since for label in each.entered}
        typed = [value for each in since for value in each.entered.values() if value.strip()]
        return [
            entry
            for entry in taken.form
            if entry.kind in ("added", "file")
            or (entry.label and label_key(entry.label) in labels)
            or (entry.kind != "tick" and entry.value in typed)
        ]

    def _since_sent(self, taken: Taken) -> list[Taken]:
        """What was done in this program after its last answered sending."""
        actions = self._history.actions
        actions = actions[: actions.index(taken)] if taken in actions else actions
        own = [each for each in actions if each.client == taken.client]
        answered = [
            n for n, each in enumerate(own) if each.sends and any(p.by is each for p in self._contract.parts)
        ]
        answered = [n for n in answered if own[n] not in taken.chain]
        return own[answered[-1] + 1 :] if answered else own

    def _dirty(self, taken: Taken) -> bool:
        return any(each.do in SETTING and each.attempt.sent for each in self._since_sent(taken))

    def _was_pressed(self, label: str) -> bool:
        return any(label_key(each.label) == label_key(label) for each in self._history.inputs)

    def _still_filled(self, taken: Taken, after: Observation) -> bool:
        shown = [text for item in after.scene.items for text in (item.text, item.value or "")]
        values = [entry.value for entry in self._own(taken) if entry.kind == "field" and entry.value]
        return not values or all(value in shown for value in values)

    @staticmethod
    def _values(taken: Taken) -> set[str]:
        return {str(entry) for entry in taken.form if entry.value.strip() and entry.value != "not ticked"}

    def _goes_on_from(self, last: Taken, taken: Taken) -> bool:
        """Whether it answers what the last sending action has brought up, such as "Are you sure?"."""
        if not (last.sends and last.before and taken.before and taken.window) or backs_out(taken.label):
            return False
        if last.complaint or any(part.verdict and part.by is last for part in self._contract.parts):
            return False
        in_new_dialog = taken.window.kind == WindowKind.DIALOG and not last.before.look.window(
            taken.window.id
        )
        pressed, new = pressed_by(taken.case), new_items(last.before.scene, taken.before.scene)
        is_new = bool(pressed and pressed.role in ("", "button") and pressed.text in (i.text for i in new))
        meant = taken.effect != "none" or coverage.submits(taken.label) or in_new_dialog
        return last.client == taken.client and meant and (in_new_dialog or is_new)

    def _seems_to_send(self, taken: Taken) -> bool:
        """Whatever the model says of it, or if it says nothing."""
        case, seen = taken.case, taken.before
        if not (seen and taken.window) or seen.is_file_dialog(taken.window) or is_browse_button(taken.label):
            return False
        pane, pressed = seen.scene.pane(pane_id_of(taken.window)), pressed_by(case)
        waiting = [part for part in self._contract.waiting((*MESSAGES, "own")) if part.binding or part.form]
        is_button = pressed and pressed.role in ("", "button") and pane and pane.kind != "menu"
        named = is_button and any(names(self._request.in_words(p.covers), taken.label) for p in waiting)
        if taken.effect == "none":
            return bool(named and coverage.submits(taken.label))
        plain_enter = chord_of(case) == "enter" and not pressed
        has_fields = any(entry.kind == "field" for entry in taken.form) or self._dirty(taken)
        return bool(
            waiting and has_fields and (named or plain_enter or (is_button and coverage.submits(taken.label)))
        )
