"""Train a network with one output for each column, beside a softmax and a low-rank softmax."""

from collections.abc import Callable

import numpy as np
import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch.nn import Linear, ReLU, Sequential, functional

import codebooks as cb

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X / 16, y, random_state=0, stratify=y)
train, test = torch.tensor(X_train).float(), torch.tensor(X_test).float()
torch.manual_seed(0)


def trained(head: list[Linear], loss: Callable[[torch.Tensor], torch.Tensor]) -> Sequential:
    network = Sequential(Linear(X.shape[1], 64), ReLU(), *head)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(300):
        optimizer.zero_grad()
        loss(network(train)).backward()
        optimizer.step()
    return network


# Similar classes get similar codewords, which makes the columns easier to learn.
means = [X_train[y_train == digit].mean(axis=0) for digit in range(10)]
book = cb.design(10, 7, embedding=means)
signs = torch.tensor(book.encode(y_train)).float()


def column_loss(logits: torch.Tensor) -> torch.Tensor:
    # The loss wants 0/1 targets; the weight leaves out the zeros of a ternary codebook.
    return functional.binary_cross_entropy_with_logits(logits, (signs > 0).float(), signs.abs())


def class_loss(logits: torch.Tensor) -> torch.Tensor:
    return functional.cross_entropy(logits, torch.tensor(y_train))


network = trained([Linear(64, book.length)], column_loss)
decoder = cb.learn_decoder(book, network(train), y_train, held_out=False)
low_rank = trained([Linear(64, book.length), Linear(book.length, 10)], class_loss)
softmax = trained([Linear(64, 10)], class_loss)

for name, predicted in {
    "code, learned decoder": decoder.decode(network(test)),
    "code, fixed loss": book.decode(network(test)),
    "low-rank softmax": low_rank(test).argmax(1).numpy(),
    "softmax": softmax(test).argmax(1).numpy(),
}.items():
    print(f"PyTorch, {name}: accuracy {np.mean(predicted == y_test):.3f}")
