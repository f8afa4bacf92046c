import pytest
from sklearn.metrics import cohen_kappa_score

from robustness.data.load import load_dataset, load_essays
from robustness.data.selection import Selection
from robustness.errors import InputError

HEADER = ["essay_id", "essay_set", "essay", "rater1_domain1", "rater2_domain1", "domain1_score"]
HEADER += [f"rater{rater}_trait{trait}" for rater in (1, 2) for trait in range(1, 7)]


@pytest.fixture
def tasks(save):
    """The tasks chosen from made-up essays in ASAP's layout."""

    def tasks(sets=(1, 7, 8), **options):
        rows = [HEADER]
        for prompt in sets:
            count = {7: 4, 8: 6}.get(prompt, 0)
            for n in range(12):
                marks = [1 + n % 3] * count + [""] * (6 - count)
                rows.append([len(rows), prompt, "Dear @CAPS1, hi.", 1, 1, 2 + n % 2, *marks * 2])
        dataset = load_dataset(save(rows, delimiter="\t"), Selection(**options))
        return [f"{s.task.prompt} {s.task.trait} {s.task.scale}" for s in dataset.samples]

    return tasks


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["7 style 0:3", "8 word_choice 1:6", "8 sentence_fluency 1:6"]),
        ({"prompts": ("1", "7")}, ["1 holistic 2:12", "7 style 0:3"]),
        ({"sets": (3, 4)}, ["3 holistic 0:3", "4 holistic 0:3"]),
        ({"sets": (3, 4), "pool": True}, ["* holistic 0:3"]),
        ({"traits": ("Ideas",)}, ["7 ideas 0:3", "8 ideas 1:6"]),
        ({"traits": ("voice",), "rater": "sum"}, ["8 voice 2:12"]),
        ({"traits": ("Word choice",), "rater": "mean"}, ["8 word_choice 1:6:0.5"]),
        ({"sets": (8,), "traits": ("domain1_score",), "rater": "sum"}, ["8 holistic 0:60"]),
    ],
)
def test_options_choose_the_tasks(tasks, options, expected):
    assert tasks(**options) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompts": ("7",), "traits": ("voice",)}, "ideas, organization, style, conventions, hol"),
        ({"prompts": ("2",)}, "Choose from: 1, 7, 8"),
        ({"traits": ("ideas",), "pool": True}, "--pool can't join"),
        ({"sets": (7, 77)}, "row 14 has the prompt '77'"),
    ],
)
def test_a_task_that_asap_lacks_is_refused(tasks, options, message):
    with pytest.raises(InputError, match=message):
        tasks(**options)


def test_the_distributed_file_gives_the_known_counts_and_human_agreement(asap_file):
    dataset = load_dataset(asap_file, Selection())
    assert dataset.essays == 12978
    assert [len(sample.essays) for sample in dataset.samples] == [1569, 723, 723]
    marks = [zip(*(map(int, e.raters) for e in s.essays), strict=True) for s in dataset.samples]
    kappas = [round(cohen_kappa_score(*pair, weights="quadratic"), 4) for pair in marks]
    assert kappas == [0.5444, 0.4816, 0.5074]


def test_a_latin_1_copy_gives_the_same_unquoted_essays(asap_file, save):
    essays = load_essays(asap_file, Selection())
    assert load_essays(save(asap_file.read_bytes().decode("latin-1")), Selection()) == essays
    unclosed = next(essay.text for essay in essays if essay.id == "10534")
    assert '"' not in unclosed
    assert not any("\t" in essay.text for essay in essays)
