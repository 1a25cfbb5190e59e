"""The Lightning module that serves every model."""

from collections.abc import Iterator
from typing import Any

import lightning
import torch
from torch import Tensor

from cogmaps.config.building import build_schedule, late_settings
from cogmaps.errors import UserError
from cogmaps.modeling import Metrics, Model, State, Step
from cogmaps.runtime import Stream, torch_stream
from cogmaps.store.loading import Run
from cogmaps.training.optimizing import build_optimizer, prepare_step
from cogmaps.training.ranks import Ranks

NEVER = 2**62


class DivergedError(UserError):
    def __init__(self, what: str, step: int, model: Model) -> None:
        rate = "optimizer.lr" if model.uses_optimizer else "rate for the model"
        super().__init__(
            f"training diverged: {what} not finite at update {step}. The last good checkpoint "
            f"is kept. Start a new run with a lower {rate}"
        )


class Learner(lightning.LightningModule):
    """One batch is one step. Batches, the rate and any randomness follow from the step's number,
    so the weights, the optimiser and the carried state are all that a resume needs.

    A step reads nothing back from the device. Only a logged step and a saved one do.
    """

    def __init__(self, run: Run, ranks: Ranks) -> None:
        super().__init__()
        self.model, self.world, self.config = run.model, run.world, run.config
        self.ranks, self.first_step = ranks, run.step
        self.schedule = build_schedule(run.config, run.world)
        self.carry: State | None = None  # not a buffer: DDP would overwrite it from rank 0
        self.row: dict[str, float] | None = None  # the terms of this step, if it is a logged one
        self.diverged_at = torch.tensor(NEVER)
        compiles = run.config.trainer.compile
        self.compiled = torch.compile(self.model.forward, dynamic=False) if compiles else None

    def train_dataloader(self) -> Iterator[Any]:
        return self.model.training_data(
            self.world, self.schedule, self.config.seed, self.ranks.rank, self.first_step
        )

    def transfer_batch_to_device(self, batch: Any, device: torch.device, _: int) -> Any:
        return batch.to(device)

    def configure_optimizers(self) -> torch.optim.Optimizer | None:
        if self.model.uses_optimizer:
            return build_optimizer(self.model.parameters(), self.config.optimizer)
        return None  # Lightning then counts steps with a stand-in

    def on_train_start(self) -> None:
        self.diverged_at = self.diverged_at.to(self.device)
        self.carry = self.carry and {name: x.to(self.device) for name, x in self.carry.items()}

    def training_step(self, batch: Any) -> dict[str, Any] | None:
        step, settings = self.global_step, self.config.trainer
        key = self.config.seed, Stream.UPDATE, self.ranks.rank, step
        schedule = self.schedule
        # Each new length would be compiled anew, so growing chunks are left as they are.
        forward = self.compiled if schedule.length_at(step) == schedule.chunk_length else None
        with torch_stream(*key, device=self.device), late_settings():
            terms, state = self.model.learning_step(batch, Step(step, self.carry, forward))
        self.carry = self.model.bounded(state, schedule.longest_walk - schedule.chunk_length)
        now = torch.where(terms["loss"].isfinite(), NEVER, step + 1)
        self.diverged_at = torch.minimum(self.diverged_at, now)
        is_logged = (step + 1) % settings.log_every == 0 or step + 1 == settings.max_steps
        self.row = self._read(terms) if is_logged else None
        return {"loss": terms["loss"]} if self.model.uses_optimizer else None

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        if self.model.uses_optimizer:
            prepare_step(self.model, optimizer, self.config.optimizer, self.global_step)

    def _read(self, terms: Metrics) -> dict[str, float]:
        """The mean over ranks."""
        self._check_loss()
        rows = self.ranks.gather({name: x.item() for name, x in terms.items()})
        return {name: sum(row[name] for row in rows) / len(rows) for name in terms}

    def _check_loss(self) -> None:
        if (step := min(self.ranks.gather(int(self.diverged_at)))) != NEVER:
            raise DivergedError("the loss is", step, self.model)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._check_loss()
        weights = (x for x in checkpoint["state_dict"].values() if isinstance(x, Tensor))
        if any(x.isnan().any() for x in weights):
            raise DivergedError("the weights are", self.global_step, self.model)
        carry = self.carry and {name: x.cpu() for name, x in self.carry.items()}
        checkpoint["carry"], *checkpoint["other_carries"] = self.ranks.gather(carry)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.carry = [checkpoint["carry"], *checkpoint.get("other_carries", [])][self.ranks.rank]
