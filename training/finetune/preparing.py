"""From sources to heads and clean rows, with a word about everything that is left out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...classifiers.encoder import Head
from ...classifiers.encoder.manifest import TASKS, Source
from ...schemas.errors import InputError
from ...schemas.taxonomy import Taxonomy, load_taxonomy
from .holding_out import hold_out
from .rows import Row, Rows, counted, places
from .tasks import PERSUASION_LABELS, resolved

FEWEST_ROWS = 5
_ENOUGH_ROWS = 30
_MOST_LABELS = 1000


@dataclass(frozen=True)
class Prepared:
    """What is to be learned. Every row is marked as held out or not."""

    heads: list[Head]
    rows: list[Row]
    sources: list[Source]
    taxonomies: dict[str, Taxonomy]
    """For each source of fallacies, the one that its labels are now in."""
    warnings: list[str]


def prepare(sources: Sequence[Rows], taxonomy: Taxonomy | None, seed: int) -> Prepared:
    """Raises `InputError` for rows that nothing can be learned from."""
    warnings = [note for source in sources for note in source.notes]
    own = {
        source.name: source.taxonomy or taxonomy or load_taxonomy("general")
        for source in sources
        if any(row.head == "fallacy" for row in source.rows)
    }
    offered = {name: taxonomy or each for name, each in own.items()}
    taxonomy = taxonomy or _joined(list(own.values()))
    rows: list[Row] = []
    for source in sources:
        found = [resolved(row, own.get(source.name), taxonomy) for row in source.rows]
        rows += filter(None, found)
        if lost := [row for row, kept in zip(source.rows, found, strict=True) if not kept]:
            warnings.append(f"Skipped {counted(len(lost))} outside the taxonomy: {places(lost)}.")
    names = list(dict.fromkeys(row.head for row in rows))
    if not names:
        raise InputError(f"There is no row to train on. {' '.join(warnings)}")
    if "stance" in names and names[1:]:
        raise InputError("Stance reads pairs and starts from another base. Train it on its own.")
    heads: list[Head] = []
    clean: list[Row] = []
    for name in names:
        mine = [row for row in rows if row.head == name]
        several = name == "persuasion" or (
            name not in TASKS and any(len(row.labels) != 1 or row.unknown for row in mine)
        )
        head, kept = _head(name, _agreed(mine, several, warnings), several, warnings)
        heads.append(head.model_copy(update={"taxonomy": taxonomy if name == "fallacy" else None}))
        clean += kept
    clean, notes = hold_out(clean, seed)
    for name in names:
        if {row.held_out for row in clean if row.head == name} != {True, False}:
            raise InputError(
                f"The {name} rows can't be split into some to train on and some to score on: they "
                "are near-duplicates, or of one group, or all marked dev. Add more varied rows."
            )
    sizes = Counter((row.source, row.held_out) for row in clean)
    used = [
        Source(
            name=s.name,
            trained=sizes[s.name, False],
            held_out=sizes[s.name, True],
            credit=s.credit,
            licence=s.licence,
        )
        for s in sources
    ]
    return Prepared(heads, clean, used, offered, warnings + notes)


def _joined(taxonomies: list[Taxonomy]) -> Taxonomy | None:
    """One taxonomy with every label of these, each as the first that has it defines it."""
    if len({taxonomy.name for taxonomy in taxonomies}) < 2:
        return taxonomies[0] if taxonomies else None
    labels = {label.id: label for each in reversed(taxonomies) for label in each.labels}
    # Two taxonomies may give one name or alias to different labels.
    bare = {"aliases": (), "includes": ()}
    return Taxonomy(
        name="_".join(dict.fromkeys(taxonomy.name for taxonomy in taxonomies)),
        labels=tuple(
            label.model_copy(update=bare | {"name": id.replace("_", " ").capitalize()})
            for id, label in sorted(labels.items())
        ),
    )


def _agreed(rows: list[Row], several: bool, warnings: list[str]) -> list[Row]:
    """One row for each text on each side, with the labels that most of its copies give."""
    copies: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        text = " ".join(row.text.split())
        copies[text, row.focus, row.query.thesis, bool(row.held_out)].append(row)
    kept: list[Row] = []
    disputed: list[list[Row]] = []
    for same in copies.values():
        votes = Counter(label for row in same for label in row.labels)
        silent = Counter(label for row in same for label in {*row.unknown} - {*row.labels})
        margins = {x: 2 * votes[x] - len(same) + silent[x] for x in (*votes, *silent)}
        against = [label for label in votes if votes[label] + silent[label] < len(same)]
        if against and (several or len(against) == len(votes)):
            disputed.append(same)
        labels = [label for label, margin in margins.items() if margin > 0]
        if labels or several:
            ties = sorted(label for label, margin in margins.items() if margin == 0) * several
            kept.append(replace(same[0], labels=labels, unknown=ties) if same[1:] else same[0])
    if disputed:
        warnings.append(
            f"The copies of {counted(len(disputed), 'text')} have different labels, as in "
            f"{' and in '.join(places(same, 4) for same in disputed[:3])}. The majority counts, "
            "and a tie is left out."
        )
    return kept


def _head(name: str, rows: list[Row], several: bool, warnings: list[str]) -> tuple[Head, list[Row]]:
    trainable = [row for row in rows if not row.held_out]
    counts = Counter(label for row in trainable for label in row.labels)
    labels = sorted(label for label in counts if counts[label] >= FEWEST_ROWS)
    if several:  # A label that every row has can't be told from its absence.
        silent = Counter(label for row in trainable for label in set(row.unknown))
        constant = [x for x in labels if len(trainable) - counts[x] - silent[x] < FEWEST_ROWS]
        labels = [label for label in labels if label not in constant]
        if constant:
            warnings.append(f"Left out, as nearly every row has it: {_sizes(constant, counts)}.")
    if len(labels) < 2 - several or len(labels) > _MOST_LABELS:
        raise _unlearnable(counts, len(labels))
    if rare := sorted({x for row in rows for x in row.labels if counts[x] < FEWEST_ROWS}):
        warnings.append(
            f"Left out, with under {FEWEST_ROWS} rows to learn from: {_sizes(rare, counts)}. "
            "These are never answered. Add rows, or mend a misspelled label."
        )
    if few := [label for label in labels if counts[label] < _ENOUGH_ROWS]:
        warnings.append(f"Few rows to learn from: {_sizes(few, counts)}. Aim for 50 a label.")
    if name == "persuasion":
        labels.sort(key=PERSUASION_LABELS.index)
    known = set(labels)
    kept = [replace(row, labels=[x for x in row.labels if x in known]) for row in rows]
    reads = "pair" if name == "stance" else "focus" if any(row.focus for row in rows) else "text"
    head = Head(name=name, labels=tuple(labels), multi_label=several, reads=reads)
    return head, [row for row in kept if row.labels or several]


def _unlearnable(counts: Counter[str], usable: int) -> InputError:
    if usable > _MOST_LABELS:
        return InputError(f"{usable:,} labels are too many: the limit is {_MOST_LABELS:,}.")
    if len(counts) == 1:
        return InputError(
            f"The rows to train on have one label only: {_sizes(list(counts), counts)}. "
            "Add rows of what it should be told from."
        )
    return InputError(
        f"Too few rows: training needs two labels with {FEWEST_ROWS} different texts each, and "
        f"works well from 50. There are: {_sizes(list(counts), counts) or 'none'}. "
        "Add rows, or name the right column with --label-column."
    )


def _sizes(labels: list[str], counts: Counter[str]) -> str:
    shown = ", ".join(f"{label[:40]!r} ({counted(counts[label])})" for label in labels[:8])
    return shown + (f" and {len(labels) - 8:,} more" if len(labels) > 8 else "")
