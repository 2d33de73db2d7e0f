"""A model's predictions beside the keys of their rows, as frames or as CSV."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pandas as pd

from ranking.fitting.explanation import Explainer, top_reasons
from ranking.fitting.predictor import Predictor
from ranking.tables import Piece
from ranking.vocabulary.words import spreadsheet_text


def prediction_frame(
    predictor: Predictor,
    piece: Piece,
    probabilities: bool,
    coverage: float | None = None,
    reasons: int = 0,
) -> pd.DataFrame:
    """The keys, and the prediction under the target's name.

    If asked for, then each class's probability, an interval, and so many of the top reasons.
    """
    blend, target = predictor.blend, predictor.layout.target
    labels = blend.classes_.tolist() if predictor.report.classes else []
    output = predictor.output(piece.features)
    columns = {target: blend.decide(output) if labels else output}
    if labels and probabilities:
        chances = zip(labels, output.T[blend.sorting()], strict=True)
        columns |= {f"probability of {label}": chance for label, chance in chances}
    if coverage is not None:
        low, high = predictor.interval(piece.features, coverage).T
        columns |= {f"{target} low": low, f"{target} high": high}
    if reasons:
        columns |= dict(top_reasons(Explainer(predictor).explain(piece.features), reasons).items())
    return with_keys(piece, pd.DataFrame(columns))


def with_keys(piece: Piece, columns: pd.DataFrame) -> pd.DataFrame:
    if piece.keys is None:
        return columns
    # The input may hold the true target, and that must not pass for the prediction.
    keys = piece.keys.rename(columns={name: f"{name} (input)" for name in columns})
    return pd.concat([keys.reset_index(drop=True), columns], axis=1).set_axis(keys.index)


def joined(frames: Iterable[pd.DataFrame], target: str, from_file: bool) -> pd.DataFrame:
    """A file's keys are text. Plain whole numbers become integers, as pandas would load them."""
    whole = pd.concat(list(frames), ignore_index=from_file)
    for name, column in whole.items() if from_file else ():
        is_text = name != target and pd.api.types.is_string_dtype(column)
        if is_text and column.str.fullmatch(r"0|-?[1-9][0-9]{0,17}").fillna(False).all():
            whole[name] = column.astype("int64")
    return whole


def write_csv(
    predictor: Predictor,
    pieces: Iterable[Piece],
    file: IO[bytes],
    *,
    probabilities: bool,
    coverage: float | None = None,
    reasons: int = 0,
    for_spreadsheets: bool = False,
) -> Iterator[int]:
    """Write a piece at each step, and yield how many rows are written so far.

    `for_spreadsheets` puts a quote before text that would run as a formula.
    """
    frames = (prediction_frame(predictor, p, probabilities, coverage, reasons) for p in pieces)
    return write_frames(predictor, frames, file, for_spreadsheets)


def write_frames(
    predictor: Predictor, frames: Iterable[pd.DataFrame], file: IO[bytes], for_spreadsheets: bool
) -> Iterator[int]:
    rows, target = 0, predictor.layout.target
    written = dict(predictor.layout.written_labels)
    for number, frame in enumerate(frames):
        if written and target in frame:
            frame[target] = [written.get(str(label), label) for label in frame[target]]
        if for_spreadsheets:
            texts = frame.select_dtypes(exclude=["number", "bool"])
            frame[texts.columns] = texts.astype(object).map(_inert)
            frame.columns = frame.columns.map(spreadsheet_text)
        # With CRLF, the writer also quotes a cell that holds a lone carriage return.
        ending = "\r\n" if for_spreadsheets else "\n"
        frame.to_csv(file, header=not number, index=False, lineterminator=ending)
        yield (rows := rows + len(frame))


def _inert(cell: Any) -> Any:
    is_text = isinstance(cell, str) and not re.fullmatch(r"-[0-9.]+", cell)
    return spreadsheet_text(cell) if is_text else cell
