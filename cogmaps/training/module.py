"""The Lightning module that serves every model."""

import itertools
from collections.abc import Iterator
from typing import Any

import lightning
import torch
from torch import Tensor

from cogmaps.config.building import build_schedule
from cogmaps.errors import UserError
from cogmaps.modeling import FittedModel, GradientModel, Metrics, Model, State
from cogmaps.modeling.agents import Navigators
from cogmaps.runtime import Stream, generator, torch_stream
from cogmaps.store.loading import Run
from cogmaps.training.optimizing import build_optimizer, prepare_step
from cogmaps.training.ranks import Ranks
from cogmaps.training.update import late_settings, take_step
from envs.batch import AnyBatch, Batch
from envs.navigation.closed_loop import ClosedLoop
from envs.stream import batches

NEVER = 2**62


class DivergedError(UserError):
    def __init__(self, what: str, step: int, model: Model) -> None:
        rate = "optimizer.lr" if isinstance(model, GradientModel) else "rate for the model"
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

    def train_dataloader(self) -> Iterator[AnyBatch]:
        if isinstance(self.model, Navigators):  # they make their own experience
            return itertools.repeat(Batch((torch.empty(0),), ()))
        if isinstance(self.model, FittedModel):
            rng, schedule = generator(self.config.seed, Stream.WALKS), self.schedule
            walks = self.world.sample(schedule.batch_size, schedule.longest_walk, rng)
            return itertools.repeat(walks)
        return batches(
            self.world, self.schedule, self.config.seed, self.ranks.rank, self.first_step
        )

    def transfer_batch_to_device(self, batch: AnyBatch, device: torch.device, _: int) -> AnyBatch:
        return batch.to(device) if batch.columns else batch

    def configure_optimizers(self) -> torch.optim.Optimizer | None:
        if isinstance(self.model, GradientModel):
            return build_optimizer(self.model.parameters(), self.config.optimizer)
        return None  # Lightning then counts steps with a stand-in

    def on_train_start(self) -> None:
        self.diverged_at = self.diverged_at.to(self.device)
        self.carry = self.carry and {name: x.to(self.device) for name, x in self.carry.items()}

    def training_step(self, batch: AnyBatch) -> dict[str, Any] | None:
        step, settings = self.global_step, self.config.trainer
        key = self.config.seed, Stream.UPDATE, self.ranks.rank, step
        with torch_stream(*key, device=self.device):
            if isinstance(self.model, Navigators) and isinstance(self.world, ClosedLoop):
                with late_settings():
                    terms = self.model.run_trial(self.world, step, generator(*key, 0))
            else:
                # Each new length would be compiled anew, so growing chunks are left as they are.
                is_full = self.schedule.length_at(step) == self.schedule.chunk_length
                forward = self.compiled if self.compiled and is_full else self.model
                terms, self.carry = take_step(
                    self.model, forward, batch, self.carry, self.schedule, step
                )
        now = torch.where(terms["loss"].isfinite(), NEVER, step + 1)
        self.diverged_at = torch.minimum(self.diverged_at, now)
        is_logged = (step + 1) % settings.log_every == 0 or step + 1 == settings.max_steps
        self.row = self._read(terms) if is_logged else None
        return {"loss": terms["loss"]} if isinstance(self.model, GradientModel) else None

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        if isinstance(self.model, GradientModel):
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
