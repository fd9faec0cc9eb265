"""A small simulated study of several questions."""

from crowdcore import simulate_crowd

CLASSES = {"tone": ("calm", "curt"), "topic/../x": ("art", "law", "sport")}


def study_rows():
    """Five careful annotators and the spammer sim-6 answer two questions, and a third to which all say the same."""
    rows = []
    for seed, (question, classes) in enumerate(CLASSES.items()):
        data = simulate_crowd(120, experts=5, spammers=1, classes=classes, expert_accuracy=(0.88, 0.95), seed=seed).data
        names = {old: f"sim-{at + 1}" for at, old in enumerate(_spammer_last(data))}
        rows += [
            (data.item_ids[item], names[who], question, data.classes[label])
            for item, who, label in zip(data.item, data.annotator, data.label, strict=True)
        ]
    return rows + [(item, who, "legible", "yes") for item, who, question, _ in rows if question == "tone"]


def _spammer_last(data):
    agrees = data.label == data.votes.argmax(axis=1)[data.item]
    return sorted(range(data.n_annotators), key=lambda who: -agrees[data.annotator == who].mean())


def write_study(path):
    path.write_text("\n".join(["item,annotator,question,label", *map(",".join, study_rows())]))
    return path
