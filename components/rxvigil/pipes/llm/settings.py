"""Which model to ask, and how. The pipe and the study share these settings."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Connection(BaseModel):
    """The model, temperature and context are the paper's."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    model: str = Field(default="llama3.1:8b", pattern=r"\S")
    host: str = "http://127.0.0.1:11434"
    temperature: float = Field(default=0.0, ge=0)
    seed: int = Field(default=0, ge=0)
    num_ctx: int = Field(default=8192, ge=16)
    num_predict: int = Field(default=512, ge=1)
    reason_length: int = Field(default=400, ge=1, le=1000)
    think: bool | Literal["low", "medium", "high"] = False
    timeout: float = Field(default=120.0, gt=0)
    retries: int = Field(default=2, ge=0, le=10)
