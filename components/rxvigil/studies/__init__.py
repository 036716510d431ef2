"""Comparisons of methods. Each kind of study is a subpackage with a `run(config)`; the modules here are shared."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from rxvigil.errors import RxvigilError

TRAIN_EXTRA = {"matplotlib", "scipy", "sklearn", "spacy_transformers", "statsmodels", "torch", "transformers"}


def run_study(
    path: str | Path, overrides: Mapping[str, Any] | None = None, *, only: Sequence[str] = (), gpu_id: int = -1
) -> str:
    """Runs or resumes the study that a config describes, and returns its main table as Markdown."""
    from rxvigil.studies.config import StudyConfig

    config = StudyConfig(Path(path), overrides, only)
    if gpu_id >= 0:
        _use_gpu(gpu_id)
    try:
        return import_module(f"{__name__}.{config.study.kind}").run(config)
    except ModuleNotFoundError as error:
        if (package := str(error.name).partition(".")[0]) not in TRAIN_EXTRA:
            raise
        raise RxvigilError(f"A study needs {package}. Install it with: pip install 'rxvigil[train]'") from None


def _use_gpu(gpu_id: int) -> None:
    from thinc.api import require_gpu, set_gpu_allocator

    try:
        require_gpu(gpu_id)
        set_gpu_allocator("pytorch")
    except (ValueError, RuntimeError) as error:
        raise RxvigilError(f"--gpu-id {gpu_id}: {error}. spaCy needs CuPy and a CUDA build of torch.") from None
