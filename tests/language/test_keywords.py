from dataclasses import replace

from handmade import TASK

from robustness import Essay
from robustness.language.keywords import topics

ESSAYS = [Essay("1", "The Zoo had @CAPS1 and bears, bears, bears."), Essay("2", "My zoo")]


def test_without_a_question_keywords_are_the_words_that_most_essays_use():
    [topic] = topics(TASK, ESSAYS)
    assert (topic.keywords, topic.essay_words) == (("zoo", "bears"), 5)


def test_a_question_gives_its_own_keywords_less_the_instructions():
    task = replace(TASK, questions=((TASK.prompt, "Write an essay about animals in a zoo."),))
    assert topics(task, ESSAYS)[0].keywords == ("zoo", "animals")
