from collections.abc import Iterator
from contextlib import contextmanager

from django import forms

from ranking.results.problems import FieldError, RowsRefused
from ranking.vocabulary.errors import InputError


@contextmanager
def errors_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """A use case's refusal ends the block, and is shown beside the field that it concerns."""
    shown = {field.name for field in form.visible_fields()}
    try:
        yield
    except RowsRefused as refusal:
        for problem in refusal.problems:
            form.add_error(problem.field if problem.field in shown else None, problem.message)
    except InputError as error:
        field = error.field if isinstance(error, FieldError) else None
        form.add_error(field if field in shown else None, str(error))
