"""`crowdspan datasets`."""

from pathlib import Path
from typing import Annotated

import typer

from crowdspan.workflows.dataset_catalogue import CATALOGUE

app = typer.Typer()
_datasets = typer.Typer(no_args_is_help=True, help="Download the public corpora that the benchmarks use.")
app.add_typer(_datasets, name="datasets")


@_datasets.command()
def get(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(CATALOGUE)}.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for its files.")],
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="A base address to use in place of GitHub's.")
    ] = None,
) -> None:
    """Download a corpus, verify it, and print its licence and citation.

    Example: crowdspan datasets get crowd-oei -o data/oei
    """
    from crowdspan.workflows.datasets import get_dataset

    download = get_dataset(name, output, mirror=mirror)
    dataset = download.dataset
    print(f"{dataset.summary}\nFrom {dataset.repository} at {dataset.revision}")
    for file in download.files:
        print(f"  {file}: {'downloaded' if file in download.fetched else 'already there'}, verified")
    print(f"Licence: {dataset.licence}\nCite: {dataset.citation}")
