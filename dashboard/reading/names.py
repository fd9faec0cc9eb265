"""What the name of a column says about its role."""

import re
from functools import lru_cache


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


OUTER_KEY = "outer key"
"""The column that holds the keys of a JSON file that is one mapping. They may be items or annotators."""

ITEM = _set(
    "item task question example instance object unit subject doc document sample case record hit stimulus patient "
    "slide post tweet message review article essay clip video audio pair segment utterance query product paper"
)
ID = _set("id ids uid uuid idx no nr number key name")
TEXT = _set("text sentence content body prompt tweet message utterance review title headline passage abstract case")
IMAGE = _set("image img photo picture url file filename path link")
ANNOTATOR = _set(
    "annotator annotater worker rater coder judge user username labeler labeller reviewer participant respondent "
    "contributor turker observer reader grader assessor evaluator marker tagger volunteer voter performer ann "
    "annotatorid workerid raterid userid coderid annotators workers raters listener scorer screener examiner panelist"
)
PERSON = _set("name who person email student expert author doctor member by")
PEOPLE = _set("coders judges users labelers labellers reviewers participants readers voters turkers experts who")
PROGRAM = _set("lf lfs labeling labelling function heuristic rule regex")
LABEL = _set(
    "label labels answer response rating class category annotation judgment judgement vote choice score grade "
    "value decision code tag output sentiment verdict result diagnosis stars classification"
)
SCALE = _set("rating score grade stars likert severity level scale")
CRITERIA = _set(
    "fluency coherence relevance consistency accuracy adequacy clarity quality grammar style tone novelty toxicity "
    "toxic offensive hate hateful insult threat obscene abusive spam sarcasm irony humor humour funny rude polite "
    "stance emotion sentiment topic intent valence arousal dominance anger joy fear sadness surprise disgust trust "
    "helpful harmful harmless honest faithful factual relevant fluent coherent complete correctness safety bias "
    "content structure organization organisation vocabulary syntax cohesion mechanics conventions difficulty depth "
    "impact interest empathy engagement creativity originality severity urgency overall coverage colour color size "
    "shape taste aroma texture appearance flavour flavor informative natural useful concise readable valid "
    "bleu rouge meteor chrf bertscore bleurt"
)
KNOWN = _set("gold golden truth groundtruth goldstandard gt true correct expected reference actual solution")
OUTCOME = _set("final mode prediction predicted pred winner overall")
"""Beside several annotators' labels it sums them up. Elsewhere it is one annotator's own."""
DERIVED = OUTCOME | _set(
    "majority maj mv consensus aggregate aggregated agg comb combined mean avg average median agreement agree agreed "
    "disagree disagreement match unanimous confidence conf adjudicated adjudication resolved entropy std stdev sd "
    "variance kappa plurality diff adjudicator"
)
MAY_ANSWER = _set("correct true agree agreed disagree match count pct percent percentage share prob probability")
"""Words for what is known or worked out, which can also be what the annotators were asked."""
COUNT = _set("count counts counter n num total sum votes tally pct percent percentage share prob probability freq")
NOTES = _set(
    "note notes comment comments remark remarks rationale reason reasons reasoning feedback explanation "
    "justification why memo rationales explanations justifications"
)
SECONDS = _set("seconds secs sec duration elapsed spent lead rt latency taken worktime")
TIME = _set("time timestamp date datetime created submitted updated finished when")
BOOKKEEPING = _set("batch split fold round session version status source group condition page index row order")
GUIDES = _set("instructions instruction guidelines guide readme codebook legend summary template example examples info")
BATCH = _set("batch wave round week")
OCCASION = BATCH | _set(
    "session trial attempt repeat repetition rep replicate pass occasion phase retest order position"
)
QUESTION = _set("question criterion criteria dimension aspect attribute variable metric")
PLURALS = _set("labels answers responses ratings annotations judgments judgements votes scores grades choices")
JUDGE = _set(
    "nurse doctor dr radiologist pathologist clinician teacher human expert gpt claude gemini llama llm mistral"
)
CLASSES = _set("yes no positive negative neutral true false none neither other unknown entailment contradiction")
ABOUT_ITEM = _set(
    "age length len size words tokens chars year source system model topic domain genre site lang language"
)
ABOUT_PERSON = _set(
    "age old gender sex language native education degree country nationality ethnicity race occupation job profession "
    "experience consent participate name email live hand handedness income student"
)
SURVEY = _set(
    "startdate enddate status ipaddress progress durationinseconds finished recordeddate responseid recipientlastname "
    "recipientfirstname recipientemail externalreference locationlatitude locationlongitude distributionchannel "
    "userlanguage timestamp starttime completiontime collectorid lastmodifiedtime submitdate lastpage startlanguage"
)
"""The columns that survey tools add, as their words without gaps."""
FORM_TIMESTAMPS = frozenset({"Timestamp", "Zeitstempel", "Horodateur", "Marca temporal", "Carimbo de data/hora"})
"""What Google Forms calls its first column."""
_NO_VOTE = DERIVED | NOTES | SECONDS | TIME
YES_NO = {"yes": "1", "y": "1", "true": "1", "no": "0", "n": "0", "false": "0"}
_ROLE_WORDS = ITEM | ID | TEXT | IMAGE | ANNOTATOR | LABEL | KNOWN - {"true", "correct"} | {"winner", "loser"}


@lru_cache(maxsize=65_536)
def words(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, in lower case: "WorkerId2" has worker, id and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name[:200])
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def says(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def says_only(name: str, vocabulary: frozenset[str]) -> bool:
    """Whether the name is of the vocabulary, but for words such as "id": "worker_id" is, and "worker_age" is not."""
    return says(name, vocabulary) and set(words(name)) <= vocabulary | ID


def is_role(name: str) -> bool:
    """Whether a cell reads like the name of a column, and not like data."""
    return bool(words(name)) and set(words(name)) <= _ROLE_WORDS and words(name) not in (("no",), ("ann",))


def is_shown(name: str) -> bool:
    """Whether a key of a record holds its item, or the item's id."""
    return says_only(name, ITEM | TEXT | IMAGE | {"id", "data", "fields"})


def is_known(name: str) -> bool:
    if words(name) in (("key",), ("answer", "key"), ("right", "answer")):
        return True
    return says(name, KNOWN) and not is_sentence(name) and not says(name, NOTES | COUNT | {"is", "has", "was"})


def is_index(name: str) -> bool:
    return name == "#" or bool(re.fullmatch(r"unnamed \d+|index|level 0|row|row (no|number)", " ".join(words(name))))


@lru_cache(maxsize=65_536)
def cannot_vote(name: str) -> bool:
    """Whether the name says that the column is about the labels, and is not one of them."""
    is_other = is_known(name) or is_index(name) or says(name, _NO_VOTE) or is_count(name)
    return is_other and not is_sentence(name)


def cannot_answer(name: str, but_for: frozenset[str] = frozenset()) -> bool:
    """As `cannot_vote`, for a column that is known to be one annotator's: their "overall" sums up nobody's."""
    own = " ".join(word for word in words(name) if word not in OUTCOME | CRITERIA | PLURALS | but_for)
    return cannot_vote(own) and not is_sentence(name)


def is_sentence(name: str) -> bool:
    """Whether the name is a question or an item in full, whose words say nothing of the column's role."""
    return name.count(" ") >= (2 if "?" in name or "[" in name else 5)


def plain_answer(key: str) -> str:
    """1 or 0 for yes or no, however it is written."""
    return YES_NO.get(key, key)


def is_total(name: str) -> bool:
    return words(name) in (("total",), ("totals",), ("sum",), ("all",), ("grand", "total"))


def is_count(name: str) -> bool:
    # "Rater N" is the fourteenth rater, while "n" and "n_yes" are counts.
    return says(name, COUNT - {"n"}) or (words(name)[:1] == ("n",) and name[:1] == "n")


def stem(name: str, numerals: frozenset[str] = frozenset()) -> tuple[str, ...]:
    """The name without what numbers it, so that "label_1", "label_2" and "label_B" share one."""
    return tuple(word for word in words(name) if not word.isdigit() and len(word) > 1 and word not in numerals)


def numbering(name: str, numerals: frozenset[str] = frozenset()) -> tuple[str, ...]:
    return tuple(word for word in words(name) if word.isdigit() or len(word) == 1 or word in numerals)
