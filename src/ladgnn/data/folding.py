"""Deals graphs into folds."""

from pathlib import Path

import numpy as np

from ladgnn.data.graphs import Dataset
from ladgnn.data.reading import Notes, Request
from ladgnn.data.splits import Split, read_splits
from ladgnn.errors import LadgnnError

FEWEST_FOLDS = 3


def stratified_splits(
    dataset: Dataset, folds: int, seed: int, groups: list[int] | None = None
) -> list[Split]:
    """Part k is fold k's test set and part k + 1 its validation set. A group stays in one part."""
    usable = np.random.default_rng(seed).permutation(np.flatnonzero(dataset.labels >= 0))
    labels = dataset.labels[usable]
    counts = np.bincount(labels)
    if counts.min() < folds:
        small = [f"{dataset.classes[c]} ({counts[c]})" for c in np.flatnonzero(counts < folds)]
        fewer = f"Use --folds {counts.min()}, or leave" if counts.min() >= FEWEST_FOLDS else "Leave"
        raise LadgnnError(
            f"these classes have fewer graphs than the {folds} folds: {', '.join(small)}. "
            f"{fewer} them out with --min-class-size {folds}."
        )
    if groups:
        group_ids = np.array(groups)[usable]
        part_of = _deal_groups(labels, group_ids, folds)
        _check_group_sizes(dataset, labels, group_ids, part_of, folds)
    else:  # like cards, class after class, which evens out both classes and sizes
        part_of = np.argsort(np.argsort(labels, kind="stable")) % folds
    return _rotated(usable, part_of, folds)


def _deal_groups(labels: np.ndarray, groups: np.ndarray, folds: int) -> np.ndarray:
    """Largest first, each group goes to the part that has the least of its classes so far."""
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    sizes = np.bincount(group_of)
    members = np.split(labels[np.argsort(group_of, kind="stable")], sizes.cumsum()[:-1])
    shares, held = 1 / np.bincount(labels), np.zeros((labels.max() + 1, folds))
    part_of = np.empty(len(sizes), int)
    for group in np.lexsort((first, -sizes)):
        classes = members[group]
        part_of[group] = part = held[classes].sum(axis=0).argmin()
        np.add.at(held[:, part], classes, shares[classes])
    return part_of[group_of]


def _check_group_sizes(
    dataset: Dataset, labels: np.ndarray, groups: np.ndarray, part_of: np.ndarray, fold_count: int
) -> None:
    counts = np.zeros((fold_count, labels.max() + 1), int)
    np.add.at(counts, (part_of, labels), 1)
    sizes = np.unique(groups, return_counts=True)[1]
    train_counts = counts.sum(axis=0) - counts - np.roll(counts, -1, axis=0)
    if sizes.max() > len(labels) / 2:
        cause = "one fold would test on most of them"
    elif ((counts > 0).sum(axis=1) < 2).any():
        cause = "a fold would have fewer than two classes to test"
    elif not train_counts.all():
        cause = f"a fold would not train on class {dataset.classes[train_counts.min(0).argmin()]}"
    else:
        return
    raise LadgnnError(
        f"the groups are too large for {fold_count} folds. Copies of a graph, salt forms of a "
        f"molecule and, with --scaffold-split, scaffolds share a fold. The {len(labels)} graphs "
        f"form {len(sizes)} group(s) of up to {sizes.max()}, so {cause}. Use fewer --folds, or "
        "--no-group-duplicates (group_duplicates: false) to let copies span folds."
    )


def _rotated(graph_ids: np.ndarray, part_of: np.ndarray, folds: int) -> list[Split]:
    splits = []
    for k in range(folds):
        test, validation = part_of == k, part_of == (k + 1) % folds
        splits.append(
            Split(*(np.sort(graph_ids[p]) for p in (~test & ~validation, validation, test)))
        )
    return splits


def random_splits(dataset: Dataset, folds: int, seed: int) -> list[Split]:
    """Independent, unstratified draws with the same part sizes, as the LAD-GNN code makes."""
    rng = np.random.default_rng(seed)
    usable = np.flatnonzero(dataset.labels >= 0)
    held_out = round(len(usable) / folds)
    draws = (np.split(rng.permutation(usable), [held_out, 2 * held_out]) for _ in range(folds))
    return [Split(*map(np.sort, reversed(parts))) for parts in draws]


def column_splits(
    dataset: Dataset, parts: list[str], seed: int, groups: list[int] | None = None
) -> list[Split]:
    """From a split column. Without validation rows, a ninth of the training rows stands in."""
    usable = np.flatnonzero(dataset.labels >= 0)
    names = np.array(parts)[usable]
    if not set(names) <= {"train", "validation", "test"}:
        numbers, part_of = np.unique(names.astype(float), return_inverse=True)
        if len(numbers) < FEWEST_FOLDS:
            raise LadgnnError(f"the split column numbers fewer than {FEWEST_FOLDS} folds.")
        return _rotated(usable, part_of, len(numbers))
    train, validation, test = (usable[names == name] for name in ("train", "validation", "test"))
    if not len(validation):
        train, validation = hold_out(dataset.labels, train, 9, seed, groups)
    return [Split(train, validation, test)]


def hold_out(
    labels: np.ndarray,
    graph_ids: np.ndarray,
    part_count: int,
    seed: int,
    groups: list[int] | None = None,
) -> list[np.ndarray]:
    """Split `graph_ids` into training graphs and a stratified 1 / `part_count` for validation.

    Groups stay whole if that leaves a validation part of about that size with every class in both
    parts. Otherwise they are divided, which cannot bias a test score.
    """
    shuffled = np.random.default_rng(seed).permutation(graph_ids)
    held = shuffled[np.argsort(labels[shuffled], kind="stable")][part_count // 2 :: part_count]
    if groups and len(held):
        class_indices = np.unique(labels[shuffled], return_inverse=True)[1]
        part_of = _deal_groups(class_indices, np.array(groups)[shuffled], part_count)
        for part in reversed(range(part_count)):  # the largest groups are in the first parts
            inside, outside = shuffled[part_of == part], shuffled[part_of != part]
            has_classes = set(labels[held]) <= set(labels[inside]) <= set(labels[outside])
            if has_classes and len(held) / 2 <= len(inside) <= 2 * len(held):
                held = inside
                break
    return [np.setdiff1d(graph_ids, held), np.sort(held)]


def checked(dataset: Dataset, splits: list[Split], source: str) -> list[Split]:
    """The splits, less the graphs that are skipped, if every fold can be trained and scored."""
    result = []
    for k, split in enumerate(splits):
        parts = {}
        for part, graphs in vars(split).items():
            place = f"{source}, fold {k}, {part}"
            if graphs.max(initial=0) >= len(dataset.labels):
                raise LadgnnError(
                    f"{place}: there is no graph {graphs.max()}; "
                    f"positions run from 0 to {len(dataset.labels) - 1}."
                )
            parts[part] = graphs[dataset.labels[graphs] >= 0]
            if len(np.unique(dataset.labels[parts[part]])) < (1 if part == "validation" else 2):
                found = "only one class" if len(parts[part]) else "no graph"
                raise LadgnnError(f"{place}: holds {found}. Use fewer folds, or another split.")
        result.append(Split(**parts))
    return result


def make_splits(
    dataset: Dataset, notes: Notes, fold_count: int, seed: int, file: Path | None, name: str
) -> list[Split]:
    """Return the folds of `file`, or else of the split column, or else stratified folds."""
    try:
        if file:
            splits = read_splits(file)
        elif notes.parts:
            splits = column_splits(dataset, notes.parts, seed, notes.groups)
        else:
            splits = stratified_splits(dataset, fold_count, seed, notes.groups)
    except LadgnnError as error:
        raise LadgnnError(f"{name}: {error}") from error
    return checked(dataset, splits, str(file or name))


def describe_split_origin(request: Request, file: str | Path | None) -> str:
    """Describe what defines the folds, or return "" for stratified folds."""
    if file:
        return f"from the file {Path(file).name}"
    if request.split_column:
        return f"from the column {request.split_column}"
    return "stratified by class, with each scaffold in one fold" if request.scaffold_split else ""


def check_split_options(request: Request, file: str | Path | None) -> None:
    options = {
        "--splits": file,
        "--split-column": request.split_column,
        "--scaffold-split": request.scaffold_split,
    }
    if len(given := [name for name, value in options.items() if value]) > 1:
        raise LadgnnError(f"{' and '.join(given)} each define the folds. Give only one.")
