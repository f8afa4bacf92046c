import subprocess
import sys


def test_a_broken_plugin_is_named_and_harms_no_other(install, robust, counted_corpus):
    install("shaky", "[robustness.generators]\nshaky = shaky:Shaky", "import absent_module")
    status, printed = robust("run", "--generator", "shaky")
    assert status == 2
    assert "package shaky is broken" in printed
    assert "absent_module" in robust("list")[1]
    assert (
        robust("run", counted_corpus, "--scorer", "length", "--generator", "permute", "--jobs", 1)[
            0
        ]
        == 0
    )


def test_a_duplicate_name_is_refused_naming_both_packages(install, robust):
    install("rival", "[robustness.scorers]\nlength = rival:Length")
    status, printed = robust("run", "--scorer", "length")
    assert (status, "essay-robustness and rival" in " ".join(printed.split())) == (2, True)


def test_a_generator_that_raises_breaks_the_run(install, robust, counted_corpus):
    source = "class G:\n  kind = 'nonsense'\n  def generate(self, *_): raise SystemExit(0)"
    install("quits", "[robustness.generators]\nquits = quits:G", source)
    status, printed = robust(
        "run", counted_corpus, "--scorer", "length", "--generator", "quits", "--jobs", 1
    )
    assert (status, "The generator quits broke" in printed) == (3, True)


def test_a_black_box_audit_loads_no_model(counted_corpus, tmp_path):
    program = (
        "import sys, robustness\n"
        "robustness.run(sys.argv[1], scorer=lambda texts: [3] * len(texts), jobs=1,\n"
        "               generator=['good-words', 'permute', 'ngram'], max_increase=1)\n"
        "print(*{'spacy', 'sklearn', 'kenlm', 'nltk', 'pandas', 'gensim'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, counted_corpus]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == ""
