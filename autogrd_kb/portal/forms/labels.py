"""What the forms call each option. The library's messages name options as Python does."""

from autogrd_kb.portal.forms.imports import ImportForm
from autogrd_kb.portal.forms.results import ResultForm
from autogrd_kb.portal.forms.tables import ReadingForm

LABELS = {
    name: field.label or name.replace("_", " ").capitalize()
    for form in (ResultForm, ImportForm, ReadingForm)
    for name, field in form.base_fields.items()
} | {
    "parameters": "Which columns are parameters?",
    "columns": "Name the columns yourself",
    "column_types": "Type",
}
