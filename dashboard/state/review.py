"""What the user has decided about items and annotators."""

import param


class ReviewState(param.Parameterized):
    """Values are replaced and never changed in place, so that watchers see every change."""

    rulings = param.Dict({}, doc="The class that the user chose for each item id, in the order of ruling.")
    blocked = param.ClassSelector(class_=frozenset, default=frozenset(), doc="Annotator ids that must not count.")
    kept = param.ClassSelector(class_=frozenset, default=frozenset(), doc="Annotator ids that must count.")

    def clear(self) -> None:
        self.param.update({name: spec.default for name, spec in self.param.objects().items() if name != "name"})
