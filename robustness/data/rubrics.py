"""The samples of a user's table, one for each prompt and trait, with or without scores."""

from collections import Counter
from collections.abc import Collection, Mapping

from robustness.data.cells import excerpt, listed, name_key
from robustness.data.columns import Roles
from robustness.data.entries import Entry
from robustness.data.essays import Sample, Scale, Task
from robustness.data.scales import infer_scale, sharing_a_scale, tally_scores
from robustness.data.scores import Trait, read_sample
from robustness.data.selection import Selection
from robustness.data.tables import Table
from robustness.data.traits import DEFAULT_TRAIT, choose_traits
from robustness.errors import InputError


def table_samples(
    table: Table,
    roles: Roles,
    prompts: Mapping[str, list[Entry]],
    chosen: Collection[str],
    selection: Selection,
    notes: list[str],
) -> list[Sample]:
    """Samples of the `chosen` prompts. The other prompts only help to infer scales."""
    traits = choose_traits(table, roles, selection, notes)
    if not traits:
        return _unlabelled(table, {prompt: prompts[prompt] for prompt in chosen}, selection, notes)
    samples = []
    inferred: dict[str, list[str]] = {}
    for trait in traits:
        if selection.scale:
            scales = dict.fromkeys(chosen, selection.scale)
            tallies = {prompt: tally_scores(table, prompts[prompt], trait) for prompt in chosen}
            if len(sharing_a_scale(tallies)) > 1:
                notes.append(
                    f"The prompts' scores for {excerpt(trait.name)} have clearly different "
                    "ranges, but --scale puts them on one scale."
                )
        else:
            scales = _inferred_scales(table, prompts, chosen, trait, notes)
            shown = " or ".join(dict.fromkeys(map(str, scales.values())))
            inferred.setdefault(shown, []).append(trait.name)
        samples += [
            read_sample(table, prompts[prompt], trait, scales[prompt], selection.rater)
            for prompt in chosen
        ]
    for shown, names in inferred.items():
        notes.append(f"Inferred the scale {shown} for {listed(names)}; --scale sets another.")
    return samples


def _inferred_scales(
    table: Table,
    prompts: Mapping[str, list[Entry]],
    chosen: Collection[str],
    trait: Trait,
    notes: list[str],
) -> dict[str, Scale]:
    tallies = {prompt: tally_scores(table, entries, trait) for prompt, entries in prompts.items()}
    scales: dict[str, Scale] = {}
    for group in sharing_a_scale(tallies):
        if any(prompt in chosen for prompt in group):
            entries = [entry for prompt in group for entry in prompts[prompt]]
            tally = sum((tallies[prompt] for prompt in group), Counter[float]())
            scales |= dict.fromkeys(group, infer_scale(table, entries, trait, tally, notes))
    if not scales:
        raise InputError(
            f"In {table.name}, prompt {listed(list(chosen))} has no scores for "
            f"{excerpt(trait.name)}. Choose another --trait or --prompt."
        )
    # A prompt with no scores gives an empty sample, whose scale is never used.
    return {prompt: scales.get(prompt, next(iter(scales.values()))) for prompt in chosen}


def _unlabelled(
    table: Table, prompts: Mapping[str, list[Entry]], selection: Selection, notes: list[str]
) -> list[Sample]:
    if selection.scale is None:
        raise InputError(
            f"{table.name} has no column of human scores, so the scale is unknown. Pass the "
            "scorer's --scale MIN:MAX[:STEP], such as 1:6, or name a score column with --trait. "
            f"Its columns are: {listed(list(table.columns), most=40)}."
        )
    notes.append("There are no human scores.")
    names = {name_key(name): name.strip() for name in selection.traits}.values()
    return [
        Sample(Task(prompt, name, selection.scale), tuple(entry.essay for entry in entries))
        for name in names or [DEFAULT_TRAIT]
        for prompt, entries in prompts.items()
    ]
