"""Early stopping: retain the weights of the epoch with the best validation accuracy."""

from dataclasses import dataclass, field

from ..arrays import Array

DEFAULT_PATIENCE = 5


@dataclass
class EarlyStopping:
    """The best epoch so far. `patience` is the number of epochs to wait for a better one."""

    patience: int = DEFAULT_PATIENCE
    best_epoch: int = 0
    best_correct_count: int = -1
    best_weights: list[Array] = field(default_factory=list)

    def record_epoch(self, w: list[Array], epoch: int, correct_count: int) -> bool:
        """Record the validation score of the weights `w`, and return whether to stop."""
        if correct_count > self.best_correct_count:
            self.best_epoch = epoch
            self.best_correct_count = correct_count
            self.best_weights = [matrix.copy(order="K") for matrix in w]
        return epoch - self.best_epoch >= self.patience

    def restore_best_weights(self, w: list[Array]) -> None:
        """Overwrite `w` with the best epoch's weights, if an epoch has been recorded."""
        for matrix, best_matrix in zip(w, self.best_weights, strict=False):
            matrix[...] = best_matrix
