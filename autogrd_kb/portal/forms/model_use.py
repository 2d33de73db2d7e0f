"""What to ask of a model that has been built."""

from django import forms

from autogrd_kb.fits.predictions import MAX_EXPLAINED_FILE_ROWS

TOP_REASONS = 3


def _number(label: str, most: float | None = 1) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=most, required=False)


class DownloadForm(forms.Form):
    reasons = forms.BooleanField(
        label=f"Add each row’s top three reasons (up to {MAX_EXPLAINED_FILE_ROWS:,} rows)",
        required=False,
    )
    coverage = forms.TypedChoiceField(
        label="Add intervals",
        choices=[("", "None"), *((share, f"{share:.0%}") for share in (0.5, 0.8, 0.9, 0.95))],
        coerce=float,
        empty_value=None,
        required=False,
    )


class ThresholdForm(forms.Form):
    false_alarm = _number("Cost of a false alarm", None)
    miss = _number("Cost of a miss", None)
    precision = _number("A precision, such as 0.8")
    recall = _number("A recall, such as 0.9")
    threshold = _number("A threshold, such as 0.2")
