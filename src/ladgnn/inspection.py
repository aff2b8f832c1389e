"""`ladgnn inspect`: summarize what is read from a dataset, and how it would be split."""

from pathlib import Path
from typing import Any

from ladgnn.data.folding import check_split_options, describe_split_origin, make_splits
from ladgnn.data.formats import read_named
from ladgnn.data.reading import Request
from ladgnn.data.summary import summarise, summarize_splits
from ladgnn.errors import LadgnnError
from ladgnn.planning.config import complete_config


def inspect_dataset(
    data: str, fold_count: int | None, splits_file: str | None, **options: Any
) -> dict[str, Any]:
    """Return the summary. If the dataset cannot be split, its entry `split` gives the cause."""
    request = Request(data, **options)
    check_split_options(request, splits_file)
    config = complete_config({} if fold_count is None else {"folds": fold_count})
    dataset, notes = read_named(request, require_labels=False)
    summary = summarise(dataset, notes)
    if not dataset.classes:
        return summary | {"split": "impossible without labels; `ladgnn predict` needs none"}
    file = Path(splits_file).expanduser() if splits_file else None
    try:
        splits = make_splits(dataset, notes, config["folds"], config["split_seed"], file, data)
    except LadgnnError as error:
        return summary | {"split": f"impossible: {error}"}
    return summary | summarize_splits(notes, splits, describe_split_origin(request, file))
