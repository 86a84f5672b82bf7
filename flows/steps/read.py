"""The read step: from the sources that the settings name to a survey of what they hold."""

from ...sql.reading.inputs import read
from ...sql.session import Session
from ...sql.specs import Inputs
from ...sql.survey.survey import Survey, take_survey


def survey_sources(session: Session, inputs: Inputs) -> Survey:
    return take_survey(session, read(session, inputs), inputs)
