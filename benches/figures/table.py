"""Markdown tables, printed a row at a time."""


def print_head(labels: list[str], figures: list[str]) -> None:
    print_row(*labels, *figures)
    print("|" + "---|" * len(labels) + "--:|" * len(figures))


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |")
