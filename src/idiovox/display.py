"""How results show themselves in a notebook."""

import idiovox


class Displayed:
    """A base class for results. The renderer lies above them, so it is found late, among the public names."""

    def _repr_html_(self) -> str:
        return idiovox.summary_html(self)
