"""When a run is saved: at the start, at intervals, at the end, and on a signal."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.plugins.io import CheckpointIO

from cogmaps.checkpoints import read_checkpoint, write_checkpoint
from cogmaps.errors import Stopped
from cogmaps.run_folder import RunFolder

SIGNALS = (signal.SIGINT, signal.SIGTERM)


class AtomicCheckpointIO(CheckpointIO):
    """Lightning's own writer may copy over the old file, and swallows a PermissionError."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, *_: Any, **__: Any) -> None:
        write_checkpoint(Path(path), checkpoint)

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:
        return read_checkpoint(Path(path))

    def remove_checkpoint(self, path: Any) -> None:
        Path(path).unlink(missing_ok=True)


class Saver(Callback):
    """Ctrl-C and SIGTERM only set a flag, so a half-done step is never saved."""

    def __init__(self, folder: RunFolder, every: int, after_save: Callable[[int], None]) -> None:
        self.folder, self.every, self.after_save = folder, every, after_save
        self.received: int | None = None

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        before = self._take_signals()
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _take_signals(self) -> dict[int, Any]:
        if threading.current_thread() is not threading.main_thread():
            return {}
        return {number: signal.signal(number, self._note) for number in SIGNALS}

    def _note(self, number: int, _frame: object) -> None:
        self.received = number

    def on_train_start(self, trainer: Trainer, _: LightningModule) -> None:
        self._take_signals()  # back from Lightning, which exits 0 on SIGTERM and saves nothing
        self._save_if(trainer, trainer.global_step == 0)

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        step = trainer.global_step
        self._save_if(trainer, step % self.every == 0 or step == trainer.max_steps)

    def _save_if(self, trainer: Trainer, due: bool) -> None:
        stop = self.received is not None
        if due or stop:
            trainer.save_checkpoint(self.folder.checkpoint_file, weights_only=False)
            self.after_save(trainer.global_step)
        if stop:
            self.raise_if_signalled(trainer.global_step)

    def raise_if_signalled(self, step: int) -> None:
        if self.received is not None:
            message = f"stopped and saved at update {step}. Continue with resume={self.folder.path}"
            raise Stopped(message, self.received)
