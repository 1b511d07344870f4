"""What the report, or the notebook's output, of a result over many recordings holds."""

import inspect
from typing import Any, NamedTuple

from idiovox.calibration.validation import Validation
from idiovox.engine.model import System
from idiovox.report import evaluation, groups, measurements
from idiovox.report.embeddings import embeddings_heading
from idiovox.report.group_figures import GROUP_FIGURES
from idiovox.report.language_figures import LANGUAGE_FIGURES
from idiovox.report.phoneme_figures import PHONEME_FIGURES
from idiovox.report.study_files import STUDY_TITLES, study_heading, study_tables
from idiovox.report.style import Figures, figure_uri, new_figure
from idiovox.report.table import Table
from idiovox.report.validation_figures import EVALUATION_FIGURES, VALIDATION_FIGURES
from idiovox.report.validation_tables import validation_heading, validation_tables
from idiovox.report.vowel_figures import vowel_figures
from idiovox.studies.language_results import LanguageStudy
from idiovox.studies.measurements import Measurements
from idiovox.studies.phoneme_results import PhonemeStudy
from idiovox.verbs.embedding import Embeddings
from idiovox.verbs.evaluation import Evaluation
from idiovox.verbs.grouping import Grouping


class Contents(NamedTuple):
    """``role`` says what ``system`` had to do with the result."""

    title: str
    heading: str
    tables: list[Table]
    figures: Figures
    system: System | None = None
    role: str = "System"

    def drawn(self, result: object, most: int | None = None) -> list[tuple[str, str, float]]:
        """The first figures, each as (its image's address, its caption, its width in inches)."""
        return [
            (
                figure_uri(result, [plot], new_figure(size_in)),
                (inspect.getdoc(plot) or "").split("\n\n")[0],
                size_in[0],
            )
            for plot, size_in in list(self.figures.values())[:most]
        ]


def contents(result: Any) -> Contents:
    match result:
        case LanguageStudy():
            text = study_heading(result), study_tables(result)
            return Contents(STUDY_TITLES["languages"], *text, LANGUAGE_FIGURES)
        case PhonemeStudy():
            text = study_heading(result), study_tables(result)
            return Contents(STUDY_TITLES["phonemes"], *text, PHONEME_FIGURES, result.system, "Labeller of")
        case Validation():
            text = validation_heading(result), validation_tables(result)
            role = "Adapted from" if result.cross_validated else "System"
            return Contents("Validation", *text, VALIDATION_FIGURES, result.system, role)
        case Evaluation():
            text = evaluation.evaluation_heading(result), evaluation.evaluation_tables(result)
            return Contents(evaluation.TITLE, *text, EVALUATION_FIGURES)
        case Grouping():
            text = groups.grouping_heading(result), groups.grouping_tables(result)
            return Contents(groups.TITLE, *text, GROUP_FIGURES, result.system)
        case Measurements():
            text = measurements.measurements_heading(result), measurements.measurements_tables(result)
            return Contents(measurements.TITLE, *text, vowel_figures(result), result.system, "Labeller of")
        case Embeddings():
            return Contents("Embeddings", embeddings_heading(result), [], {}, result.system)
    raise TypeError(f"A {type(result).__name__} has no report. Give the result of a verb.")
