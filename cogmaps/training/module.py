"""The Lightning module that serves every model."""

from collections.abc import Iterator
from typing import Any

import lightning
import torch

from cogmaps.errors import UserError
from cogmaps.modeling import GradientModel, Metrics, Model, SelfUpdatingModel, State
from cogmaps.runtime import Stream, torch_stream
from cogmaps.settings import RunConfig
from envs.batch import Batch
from envs.stream import Schedule, batches
from envs.world import GraphWorld


class DivergedError(UserError):
    def __init__(self, what: str, step: int) -> None:
        super().__init__(
            f"training diverged: {what} not finite at update {step}. The last good checkpoint "
            "is kept. Start a new run with a lower optimizer.lr"
        )


class Learner(lightning.LightningModule):
    """One batch is one step. Batches, the rate and any randomness follow from the step's number,
    so the weights, the optimiser and the carried state are all that a resume needs."""

    def __init__(self, model: Model, world: GraphWorld, config: RunConfig, first_step: int) -> None:
        super().__init__()
        self.model, self.world, self.config, self.first_step = model, world, config, first_step
        self.carry: State | None = None  # not a buffer: DDP would overwrite it from rank 0

    def train_dataloader(self) -> Iterator[Batch]:
        schedule = Schedule(**self.config.data.model_dump())
        return batches(self.world, schedule, self.config.seed, self.global_rank, self.first_step)

    def transfer_batch_to_device(self, batch: Batch, device: torch.device, _: int) -> Batch:
        return batch.to(device)

    def configure_optimizers(self) -> torch.optim.Optimizer | None:
        if isinstance(self.model, GradientModel):
            rate, decay = self.config.optimizer.lr, self.config.optimizer.weight_decay
            return torch.optim.AdamW(self.model.parameters(), lr=rate, weight_decay=decay)
        return None  # Lightning then counts steps with a stand-in

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        settings = self.config.optimizer
        if settings.gradient_clip and isinstance(self.model, GradientModel):
            weights = list(self.model.parameters())
            for group in [[w] for w in weights] if settings.clip_each_tensor else [weights]:
                torch.nn.utils.clip_grad_norm_(group, settings.gradient_clip)

    def training_step(self, batch: Batch) -> dict[str, Any] | None:
        step, model = self.global_step, self.model
        carry = self.carry or model.initial_state(len(batch.inputs.resets))
        carry = {name: x.to(self.device) for name, x in carry.items()}
        model.schedule(step)
        descends = isinstance(model, GradientModel)
        with (
            torch_stream(
                self.config.seed, Stream.UPDATE, self.global_rank, step, device=self.device
            ),
            torch.set_grad_enabled(descends),
        ):
            output = model(batch.inputs, carry)
            if isinstance(model, GradientModel):
                terms = model.loss(output, batch, step)
                for group in self.trainer.optimizers[0].param_groups:
                    group["lr"] = self.config.optimizer.rate_at(step)
            elif isinstance(model, SelfUpdatingModel):
                terms = model.update(output, batch, step)
            else:
                raise UserError("a model must subclass GradientModel or SelfUpdatingModel")
        if not terms["loss"].isfinite():
            raise DivergedError("the loss is", step + 1)
        self.carry = {name: x.detach() for name, x in output.state.items()}
        self.terms: Metrics = {name: x.detach() for name, x in terms.items()}
        return {"loss": terms["loss"]} if descends else None

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if any(x.isnan().any() for x in checkpoint["state_dict"].values()):
            raise DivergedError("the weights are", self.global_step)
        checkpoint["carry"] = self.carry

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.carry = checkpoint["carry"]
