"""The read step: from the sources that the settings name to a survey of what they hold."""

from ...sql.reading.chosen_models import with_chosen_models
from ...sql.reading.inputs import read
from ...sql.session import Session
from ...sql.specs import Inputs
from ...sql.survey.survey import Survey, take_survey


def survey_sources(session: Session, inputs: Inputs) -> Survey:
    reading = with_chosen_models(session, read(session, inputs), inputs.evaluation.models)
    return take_survey(session, reading, inputs)
